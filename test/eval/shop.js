/** A small repository to ask questions about. `total` has a namesake, and `tax` is named in a comment and a string. */
export const SHOP = {
  "shop/prices.py": `def tax(cents):
    return cents // 5


def total(cents):
    return cents + tax(cents)


def rounded(cents):
    return cents - cents % 5


def shown(cents):
    return f"{rounded(cents)} cents"
`,
  "shop/orders.py": `from prices import rounded, shown, tax, total


def invoice(cents):
    return shown(total(cents)), tax(cents)


def quote(cents):
    return shown(rounded(total(cents)))


MINIMUM = tax(500)
`,
  "shop/stock.py": `# No tax is due on stock.
def total(shelves):
    return sum(shelves), "tax"


def audit(shelves):
    return total(shelves)


def unused():
    return audit([])
`,
  "shop/main.py": `import orders
from prices import shown

print(orders.invoice(1), shown(2))
`,
};
