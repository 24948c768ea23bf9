import { expect, test } from "vitest";
import { workspace } from "../support/crux.js";
import { expectAnswers, sources } from "./support.js";

test("every form of import leads to the definition", () =>
  expectAnswers({
    "src/shop/__init__.py": "from .tax import rate as vat\nfrom .hidden import *",
    "src/shop/tax.py": "def rate(): pass",
    "src/shop/hidden.py": '__all__ = ["shown"]\ndef shown(): pass\ndef rate(): pass',
    "src/shop/deep/inner.py":
      "from ..tax import rate\nfrom .. import tax\nrate() # >> tax.rate\ntax.rate() # >> tax.rate",
    "app.py": `
      import shop.tax
      import shop.tax as t
      from shop import vat, shown
      from shop.hidden import *
      shop.tax.rate() # >> tax.rate
      t.rate() # >> tax.rate
      vat() # >> tax.rate
      shop.vat() # >> tax.rate
      shown() # >> shown
      rate()
      def late():
          from shop.tax import rate as r
          r() # >> tax.rate`,
  }));

test("namespace packages span folders, and two projects keep their own modules", () =>
  expectAnswers({
    "one/src/ns/a.py": "def run(): pass",
    "two/src/ns/b.py": "from ns.a import run\nrun() # >> a.run",
    "one/util.py": "def go(): pass",
    "two/util.py": "def go(): pass",
    "one/main.py": "import util\nutil.go() # >> one.util.go",
    "two/main.py": "import util\nutil.go() # >> two.util.go",
    "two/data/json.py": "def go(): pass",
    "two/other.py": "import json\njson.go()",
  }));

test("every one of many wildcard imports is searched", () => {
  const modules = Array.from({ length: 30 }, (_, n) => `m${n}`);
  return expectAnswers({
    ...Object.fromEntries(modules.map((module) => [`${module}.py`, `def from_${module}(): pass`])),
    "all.py": `${modules.map((module) => `from ${module} import *`).join("\n")}\nfrom_m0(from_m29()) # >> from_m0, from_m29`,
  });
});

test("imports that run in a circle still resolve", () =>
  expectAnswers({
    "a.py": "from b import *\ndef first(): second() # >> second",
    "b.py": "from a import *\nfrom c import *\nfirst() # >> first\nmissing()",
    "c.py": "from b import *\nfrom a import Loop\ndef second(): first() # >> first\nclass Loop(Loop): pass",
  }));

test("locals, parameters, comments and strings are not references", () =>
  expectAnswers({
    "a.py": `
      def rate(): pass
      def shadowed(rate):
          return rate + [rate for rate in range(3)][0]
      def assigned():
          rate = 1
          return lambda: rate
      def mentioned():
          "rate()"
          # rate()
          print(rate=1)
          return f"{rate()}" # >> a.rate
      class Holder:
          def method(self):
              return rate() # >> a.rate
          def rate(self): pass`,
  }));

test("a call through a base class reaches each override, and super() only the base", () =>
  expectAnswers({
    "a.py": `
      class Base:
          def run(self): pass
          def start(self):
              self.run() # >> Base.run, Left.run, Right.run, Mixin.run
      class Left(Base):
          def run(self):
              super().run() # >> Base.run
      class Right(Base):
          def run(self):
              Base.run(self) # >> Base.run
      class Mixin:
          def run(self):
              super().run() # >> ~Base.run
      class Mixed(Mixin, Base): pass
      class Stranger:
          def run(self): pass
      def use(left: "Left | None"):
          left.run() # >> Left.run
          Base().run() # >> Base.run
          Mixed().run() # >> Mixin.run`,
  }));

test("receivers are inferred from assignments, returns, containers and tests", () =>
  expectAnswers({
    "a.py": `
      from typing import Optional
      class Cart:
          def total(self): pass
          def __enter__(self): return self
          @classmethod
          def new(cls): return cls()
      class Bill:
          def total(self): pass
      class Till:
          def __init__(self, bills: dict[str, Bill]):
              self.cart = Cart.new()
              self.bills = bills
          @property
          def last(self) -> Optional[Bill]: ...
          def close(self, thing):
              self.cart.total() # >> Cart.total
              self.last.total() # >> Bill.total
              for _, bill in self.bills.items():
                  bill.total() # >> Bill.total
              with Cart() as opened:
                  opened.total() # >> Cart.total
              if isinstance(thing, Bill):
                  thing.total() # >> Bill.total
              thing.total() # >> ?Cart.total, ?Bill.total
              thing = Cart()
              thing.total() # >> Cart.total`,
  }));

test("an unknown receiver is judged by what else is asked of it", () =>
  expectAnswers({
    "a.py": `
      class Cart:
          def total(self): pass
          def weigh(self): pass
          def append(self, item): pass
      class Bill:
          def total(self, currency=None): pass
      def only_family(x):
          x.weigh() # >> ~Cart.weigh
      def by_members(x):
          x.weigh() # >> ~Cart.weigh
          x.total() # >> ~Cart.total, ?Bill.total
      def by_arguments(x):
          x.total(currency="EUR") # >> ~Bill.total, ?Cart.total
      def by_name(last_bill):
          last_bill.total() # >> ~Bill.total, ?Cart.total
      def perhaps_a_list(x):
          x.append(1) # >> ?Cart.append
          [].append(1)`,
  }));

test("decorators, properties, overloads, constructors, aliases and fixtures", () =>
  expectAnswers({
    "a.py": `
      from typing import overload
      def traced(f): return f
      class Box:
          def __init__(self): pass
          @property
          def size(self): pass
          @size.setter
          def size(self, value): pass
      class Crate(Box): pass
      @overload
      def pack(x: int): ...
      @traced # >> traced
      def pack(x):
          Crate().size = 1 # >> Box.size, Box.__init__
      stow = pack # >> pack
      stow(1) # >> pack`,
    "conftest.py": "import pytest, a\n@pytest.fixture\ndef box():\n    yield a.Box() # >> Box.__init__",
    "test_a.py": "def test_size(box): # >> box\n    box.size # >> Box.size",
  }));

test("an imported name is found in the project's environment, through its re-exports", async () => {
  const site = ".venv/lib/python3.12/site-packages";
  const space = workspace(
    sources({
      ".venv/pyvenv.cfg": "",
      [`${site}/webkit/__init__.py`]: "from .api import *",
      [`${site}/webkit/api.py`]: "\n\ndef fetch(url, timeout=5):\n    pass",
      "app.py": "import webkit\ndef main():\n    webkit.fetch('x')",
    }),
  );
  const { stdout } = await space.crux(["map", "fetch"]);
  expect(stdout).toContain(`definition: function ${site}/webkit/api.py:2\nsignature: def fetch(url, timeout=5)`);
  expect(stdout).toContain("callers: main");
});
