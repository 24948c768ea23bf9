// Prints each global occurrence of a SCIP index as a line of JSON, and fails if the reference bindings reject any part.
package main

import (
	"bufio"
	"encoding/json"
	"log"
	"os"

	"github.com/scip-code/scip/bindings/go/scip"
	"google.golang.org/protobuf/proto"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	bytes, err := os.ReadFile(os.Args[1])
	check(err)
	var index scip.Index
	check(proto.Unmarshal(bytes, &index))
	out := bufio.NewWriter(os.Stdout)
	defer out.Flush()
	isOurs := index.GetMetadata().GetToolInfo().GetName() == "crux"
	for _, document := range index.Documents {
		for _, occurrence := range document.Occurrences {
			if scip.IsLocalSymbol(occurrence.Symbol) {
				continue
			}
			if isOurs {
				_, err := scip.ParseSymbol(occurrence.Symbol)
				check(err)
			}
			span, hasRange := occurrence.SourceRange()
			if !hasRange {
				log.Fatalf("%s: %s has no range", document.RelativePath, occurrence.Symbol)
			}
			check(span.Validate())
			check(json.NewEncoder(out).Encode(map[string]any{
				"file":         document.RelativePath,
				"line":         span.Start.Line + 1,
				"start":        span.Start.Character,
				"end":          span.End.Character,
				"symbol":       occurrence.Symbol,
				"isDefinition": scip.SymbolRole_Definition.Matches(occurrence),
			}))
		}
	}
}
