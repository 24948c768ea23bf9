// Each language: same-named methods, aliased imports, dispatch, and mentions in comments and strings.
import { expect, test } from "vitest";
import { scratchFolder } from "../support/scratch.js";
import { expectAnswers, openIn } from "./support.js";

test("Go", () =>
  expectAnswers({
    "go.mod": "module example.com/shop",
    "geo/v2/shape.go": `
      package geo
      type Shape interface {
        Area() int
        Sides() int
      }
      type Square struct{}
      type Field struct{}
      type Tile struct{ *Square }
      func New() (*Square, error) { return nil, nil }`,
    "geo/v2/methods.go": `
      package geo
      func (s *Square) Area() int { return 1 }
      func (s *Square) Sides() int { return s.Area() } // >> Square.Area
      func (f Field) Area() int { return 2 }`,
    "main.go": `
      package main
      import (
        "errors"
        g "example.com/shop/geo/v2"
      )
      func use(shape g.Shape, fields map[string]g.Field, tile g.Tile, x any) {
        shape.Area() // >> Shape.Area, Square.Area
        square, _ := g.New() // >> New
        square.Area() // >> Square.Area
        tile.Area() // >> Square.Area
        for _, field := range fields { field.Area() } // >> Field.Area
        switch v := x.(type) { case g.Field: v.Area() } // >> Field.Area
        errors.New("g.New() and shape.Area()") // square.Area()
      }`,
    "other.go": 'package main\nimport "example.com/shop/geo/v2"\nvar made, _ = geo.New() // >> New',
  }));

test("Rust", () =>
  expectAnswers({
    "geo/Cargo.toml": '[package]\nname = "geo-kit"',
    "geo/src/lib.rs": "pub mod shapes;\npub use self::shapes::{make as build, Shape};",
    "geo/src/shapes/mod.rs": `
      pub trait Shape { fn area(&self) -> u32; }
      pub struct Square {
          area: u32, // << field
      }
      pub struct Field;
      pub enum Plot { Open(Field), Closed }
      impl Shape for Square {
          fn area(&self) -> u32 { // << square
              self.area // >> field
          }
      }
      impl Field { pub fn area(&self) -> u32 { 0 } }
      pub fn make() -> Result<Box<Square>, ()> { todo!() }
      mod tests {
          use super::*;
          fn check() { assert_eq!(make().unwrap().area(), 1); } // >> make, square
      }`,
    "geo/tests/plain.rs": "use geo_kit::shapes::make;\nfn check() { make(); } // >> make",
    "app/Cargo.toml": '[package]\nname = "app"',
    "app/src/main.rs": `
      use geo_kit::{build as create, shapes::{self, Plot}, Shape};
      fn run<T>(shape: &dyn Shape, any: T, fields: Vec<shapes::Field>, plot: Plot) where T: Shape {
          shape.area(); // >> Shape.area, square
          any.area(); // >> Shape.area, square
          create()?.area(); // >> make, square
          fields.iter().map(|field| field.area()); // >> Field.area
          if let Plot::Open(field) = plot { field.area(); } // >> Field.area
          println!("make() and shape.area()"); // create()
      }`,
  }));

test("Java", () =>
  expectAnswers({
    "src/geo/Shape.java": "package geo;\npublic interface Shape { int area(); }",
    "src/geo/Square.java": `
      package geo;
      public class Square implements Shape {
        public Square() { this(1); } // >> sized, Square
        public Square(int side) {} // << sized
        public int area() { return 1; }
        public static Square of(int side) { return null; } // >> Square
        public void grow(int by) {} // << byNumber
        public void grow(Shape like) { int area = area(); } // >> Square.area
      }`,
    "src/geo/Field.java": "package geo;\npublic class Field { public int area() { return 2; } }",
    "src/app/Main.java": `
      package app;
      import geo.*;
      import static geo.Square.of;
      class Main {
        void use(Shape shape, java.util.List<Field> fields) {
          shape.area(); // >> Shape.area, Square.area
          of(1).area(); // >> of, Square.area
          var square = new geo.Square(2); // >> sized, Square
          square.grow(3); // >> byNumber
          fields.get(0).area(); // >> Field.area
          fields.forEach(field -> field.area()); // >> Field.area
          String text = "shape.area()"; /* of(1) */
        }
      }`,
  }));

test("Kotlin, with Java beside it", () =>
  expectAnswers({
    "geo/Field.java": "package geo;\npublic class Field { public int area() { return 2; } }",
    "geo/shapes.kt": `
      package geo
      interface Shape {
        fun area(): Int
      }
      class Square(val side: Int) : Shape {
        override fun area() = side // >> side
        companion object {
          fun unit() = Square(1)
        }
      }
      fun make(side: Int = 1): Square = Square(side)
      fun Field.doubled() = area() // >> Field.area`,
    "app/main.kt": `
      package app
      import geo.make as create
      import geo.*
      fun use(shape: Shape?, fields: List<Field>) {
        shape?.area() // >> Shape.area, Square.area
        create().area() // >> make, Square.area
        Square.unit().area() // >> Square.area
        fields.forEach { it.area() } // >> Field.area
        fields[0].doubled() // >> doubled
        println("shape.area() and create()") // make()
      }`,
  }));

test("C", () =>
  expectAnswers({
    "include/geo.h": `
      typedef struct { int (*area)(void); } Shape;
      struct field { int area; };
      typedef struct field plot;
      GEO_API int make(int side);
      #define CREATE(n) make(n) // >> make`,
    "geo.c": `
      #include "geo.h"
      static int helper(void) { return 1; } // << ours
      int make(int side) { return helper(); } // >> ours`,
    "main.c": `
      #include <geo.h>
      static int helper(void) { return 2; } // << theirs
      int main(Shape *shape, plot plots[]) {
        shape->area(); // >> Shape.area
        plots[0].area = make(helper()); // >> field.area, make, theirs
        puts("make(1)"); /* helper() */
        return CREATE(2); // >> CREATE
      }`,
  }));

test("C++", () =>
  expectAnswers({
    "geo.h": `
      namespace geo {
      class GEO_EXPORT Shape {
       public:
        virtual int area() const = 0;
      };
      class Square : public Shape {
       public:
        int area() const override;
        void grow(int by, bool fast = true);
        void grow(const Shape& like);
      };
      struct Field { int area() const { return 2; } };
      std::unique_ptr<Square> make();
      }`,
    "geo.cc": `
      #include "geo.h"
      namespace geo {
      int Square::area() const { return 1; }
      void Square::grow(int by, bool fast) { area(); } // >> Square.area
      void Square::grow(const Shape& like) {} // << byShape
      std::unique_ptr<Square> make() { return nullptr; }
      }`,
    "geo_test.cc": `
      #include "geo.h"
      class PlotTest : public geo::Field {};
      TEST_F(PlotTest, IsTwo) { EXPECT_EQ(area(), 2); } // >> Field.area`,
    "main.cc": `
      #include "geo.h"
      namespace g = geo;
      using Plot = geo::Field;
      void use(const g::Shape& shape, std::vector<Plot> plots) {
        shape.area(); // >> Shape.area, Square.area
        auto square = g::make(); // >> make
        square->grow(shape); // >> byShape
        for (auto& plot : plots) plot.area(); // >> Field.area
        puts("shape.area()"); // g::make()
      }`,
  }));

test("one repository holds every language, and none refers to another's namesake", async () => {
  const files = {
    "a.py": "def rate(): rate()",
    "a.ts": "export function rate() { rate(); }",
    "a.go": "package a\n// Rate in cents.\nfunc rate() { rate() }",
    "a.rs": "/// Rate in cents.\nfn rate() { rate() }",
    "A.java": "class A {\n/** Rate in cents. */\nvoid rate() { rate(); } }",
    "a.c": "void rate(void) { rate(); } )( broken",
  };
  const found = await openIn(scratchFolder(files)).ask((graph) =>
    graph
      .symbolsNamed("rate")
      .map((symbol) => [
        symbol.file.path,
        graph.references(symbol).map(({ file }) => file.path),
        symbol.definition.doc,
      ]),
  );
  const expected = Object.entries(files).map(([path, text]) => [
    path,
    [path],
    text.includes("cents") ? "Rate in cents." : undefined,
  ]);
  expect(found.sort()).toEqual(expected.sort());
});
