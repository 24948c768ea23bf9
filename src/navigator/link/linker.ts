import { cached, unique } from "../collections.ts";
import { holdsValue, isCallable, isType, type Site } from "../facts/facts.ts";
import type { Family } from "../languages/registry.ts";
import type { Changes } from "../store/indexer.ts";
import type { Project } from "../store/project.ts";
import type { CodeSymbol, SourceFile } from "../store/source-file.ts";
import { Evaluator } from "./evaluator.ts";
import { Guesser } from "./guess.ts";
import { isUnknown, lastSegment, type Meaning, symbolsIn, type Value } from "./meaning.ts";
import { chooseOverloads, hasSameParameters } from "./overloads.ts";
import type { Dependency, Resolution, Resolver } from "./resolver.ts";
import type { Modules, Rules } from "./rules.ts";

/** What a site's expression leads to, before any guessing. */
interface Reach {
  named: CodeSymbol[];
  dispatched: CodeSymbol[];
  /** `unknown`: the receiver may be anything. `foreign`: it is from outside the project. */
  doubt: "none" | "unknown" | "vague" | "foreign";
}

/** Resolves sites from tree-sitter facts, by one language's rules. */
export class Linker implements Resolver {
  readonly #project: Project;
  readonly #rules: Rules;
  readonly #family: Family;
  #modules: Modules;
  #evaluator: Evaluator;
  #guesser: Guesser;
  readonly #resolved = new Map<SourceFile, Map<string, Resolution[]>>();

  constructor(project: Project, family: Family, rules: Rules) {
    this.#family = family;
    this.#project = project;
    this.#rules = rules;
    this.#modules = rules.modules(project);
    this.#evaluator = new Evaluator(project, rules, this.#modules);
    this.#guesser = new Guesser(this.#evaluator);
  }

  update({ isLayoutChanged }: Changes): void {
    if (isLayoutChanged || !this.#rules.isDynamic) this.#modules = this.#rules.modules(this.#project);
    this.#evaluator = new Evaluator(this.#project, this.#rules, this.#modules);
    this.#guesser = new Guesser(this.#evaluator);
    this.#resolved.clear();
  }

  resolve(file: SourceFile, name: string): Resolution[] {
    return cached(
      cached(this.#resolved, file, () => new Map()),
      name,
      () => {
        const byUse = new Map<string, Resolution>();
        return file.facts.sites(name).map((site) => {
          const use = `${site.target} ${site.role} ${site.call?.count} ${site.call?.keywords} ${site.call?.values}`;
          return cached(byUse, use, () => this.#resolveSite(file, name, site));
        });
      },
    );
  }

  supers(symbol: CodeSymbol): CodeSymbol[] {
    return unique(this.#evaluator.hierarchy.supers(symbol).map((found) => this.canonical(found)));
  }

  implementations(symbol: CodeSymbol): CodeSymbol[] {
    return unique(this.#evaluator.hierarchy.implementations(symbol).map((found) => this.canonical(found)));
  }

  canonical(symbol: CodeSymbol): CodeSymbol {
    if (!symbol.definition.isStub) return symbol;
    return this.#modules.bodyOf?.(symbol, this.#evaluator) ?? symbol;
  }

  async findDependencies(query: string): Promise<Dependency[]> {
    const name = lastSegment(query);
    const uses = new Map<string, Dependency["uses"]>();
    for (const file of this.#project.filesMentioning(name)) {
      if (!this.#rules.locateDependency || file.language.family !== this.#family) continue;
      for (const [position, { target }] of file.facts.sites(name).entries()) {
        for (const value of this.#evaluator.denote(file, target)) {
          if (value.kind !== "foreign" || !`.${value.name.replaceAll("()", "")}`.endsWith(`.${query}`)) continue;
          cached(uses, value.name.replaceAll("()", ""), () => []).push({ file, name, position });
        }
      }
    }
    const found = new Map<string, Dependency>();
    for (const [dotted, sites] of uses.size || !query.includes(".") ? uses : [[query, []] as const]) {
      const located = await this.#rules.locateDependency?.(dotted, this.#project);
      if (located)
        cached(found, `${located.path}:${located.line}`, () => ({ ...located, uses: [] })).uses.push(...sites);
    }
    return [...found.values()];
  }

  close(): void {}

  #resolveSite(file: SourceFile, name: string, site: Site): Resolution {
    const expression = file.facts.expression(site.target);
    const receiver = expression[0] === "member" ? expression[1] : undefined;
    const reach =
      receiver === undefined
        ? this.#reachOfName(this.#evaluator.denote(file, site.target), name)
        : this.#reachOfMember(this.#evaluator.value(file, receiver), name);
    let { named, dispatched } = reach;
    let isSure = reach.doubt !== "unknown";
    const isGuessed = named.length + dispatched.length === 0 && reach.doubt === "unknown" && site.role !== "import";
    if (isGuessed && receiver !== undefined) named = this.#guesser.guess({ file, name, receiver, call: site.call });

    let rivals: CodeSymbol[] = [];
    if (this.#rules.hasOverloads) {
      [named, rivals] = this.#chosen(named, file, site, isGuessed);
      dispatched = dispatched.filter(
        (override) =>
          isCallable(override.kind) && named.some((one) => hasSameParameters(override, one, this.#evaluator)),
      );
      isSure &&= rivals.length === 0;
    }
    named = unique(named.map((symbol) => this.canonical(symbol)));
    const reached = [...named, ...dispatched.map((symbol) => this.canonical(symbol)), ...this.#aliased(named)];
    const mayBe = this.#possibility(reach.doubt, receiver !== undefined);
    return {
      targets: new Map(reached.map((symbol) => [symbol, isSure ? "certain" : "likely"])),
      named,
      mayBe: rivals.length ? (symbol) => rivals.includes(symbol) || (mayBe?.(symbol) ?? false) : mayBe,
    };
  }

  /** The overloads that a site means, and those that it may mean when that cannot be told. */
  #chosen(
    found: CodeSymbol[],
    file: SourceFile,
    { call, role }: Site,
    isGuessed: boolean,
  ): [CodeSymbol[], CodeSymbol[]] {
    const candidates = unique(found.map((symbol) => this.canonical(symbol)));
    if (role === "import") return [candidates, []];
    const suits = ({ kind }: CodeSymbol): boolean => (role === "type" ? isType(kind) : !isCallable(kind));
    if (!call) return [candidates.some(suits) ? candidates.filter(suits) : candidates, []];
    const { hierarchy } = this.#evaluator;
    const constructors = candidates
      .filter(({ kind }) => isType(kind))
      .flatMap((type) => hierarchy.constructorsOf(type).map((one) => this.canonical(one)));
    const types = constructors.length ? candidates.filter(({ kind }) => isType(kind)) : [];
    const chosen = chooseOverloads(
      constructors.length ? unique(constructors) : candidates,
      file,
      call,
      this.#evaluator,
    );
    const [first] = chosen;
    const areOne =
      !first ||
      chosen.every(
        (other) =>
          (isGuessed || other.file !== first.file || other === first) &&
          hasSameParameters(other, first, this.#evaluator),
      );
    return areOne ? [[...types, ...chosen], []] : [types, chosen];
  }

  #reachOfName(meaning: Meaning, name: string): Reach {
    const dispatched = meaning.flatMap((value) =>
      value.kind === "symbol" && value.receiver ? this.#dispatch(value.receiver, name) : [],
    );
    const isDoubtful = meaning.length === 0 || meaning.some(isUnknown);
    return { named: symbolsIn(meaning), dispatched, doubt: isDoubtful ? "unknown" : "none" };
  }

  #reachOfMember(receivers: Meaning, name: string): Reach {
    const reach: Reach = { named: [], dispatched: [], doubt: receivers.length ? "none" : "unknown" };
    const doubts = new Set([reach.doubt]);
    for (const receiver of receivers.flatMap((value) =>
      value.kind === "typeParameter" && value.bounds.length ? value.bounds : [value],
    )) {
      const found = this.#evaluator.member(receiver, name);
      const dispatched = this.#dispatch(receiver, name);
      reach.named.push(...symbolsIn(found));
      reach.dispatched.push(...dispatched);
      doubts.add(this.#doubtAbout(receiver, found, dispatched));
    }
    reach.doubt = (["unknown", "vague", "foreign"] as const).find((doubt) => doubts.has(doubt)) ?? "none";
    return reach;
  }

  #doubtAbout(receiver: Value, found: Meaning, dispatched: readonly CodeSymbol[]): Reach["doubt"] {
    if (receiver.kind === "foreign") return receiver.isVague ? "vague" : "foreign";
    if (found.some(isUnknown)) return "unknown";
    if (found.length || dispatched.length) return "none";
    const isDerivedFromForeign =
      "symbol" in receiver && isType(receiver.symbol.kind) && this.#evaluator.hierarchy.hasForeignBase(receiver.symbol);
    return isDerivedFromForeign || receiver.kind === "super" || receiver.kind === "module" || !this.#rules.isDynamic
      ? "vague"
      : "unknown";
  }

  #dispatch(receiver: Value, name: string): CodeSymbol[] {
    const { hierarchy } = this.#evaluator;
    if (receiver.kind === "super")
      return this.#rules.isDynamic ? hierarchy.inheritedInJoins(receiver.symbol, name) : [];
    const isOpen = (receiver.kind === "instance" || receiver.kind === "symbol") && receiver.isOpen;
    return isOpen ? hierarchy.overrides(receiver.symbol, name) : [];
  }

  /** After `b = a`, a use of `b` is a use of `a` too. */
  #aliased(symbols: readonly CodeSymbol[]): CodeSymbol[] {
    return symbols.flatMap(({ kind, file, definition: { value } }) => {
      if (!holdsValue(kind) || kind === "property" || !value) return [];
      const isAlias = ["name", "member", "definition"].includes(file.facts.expression(value)[0]);
      return isAlias ? symbolsIn(this.#evaluator.value(file, value)) : [];
    });
  }

  #possibility(doubt: Reach["doubt"], hasReceiver: boolean): Resolution["mayBe"] {
    if (doubt === "none") return undefined;
    const { hierarchy } = this.#evaluator;
    const { isDynamic, isStructural } = this.#rules;
    // A call through a library's interface can reach the project's implementation of it.
    if (doubt === "foreign")
      return (symbol) => hierarchy.ownersOf(symbol).some((type) => isStructural || hierarchy.hasForeignBase(type));
    return (symbol) =>
      isDynamic ? !hasReceiver || symbol.isMember || !symbol.parent : symbol.isMember === hasReceiver;
  }
}
