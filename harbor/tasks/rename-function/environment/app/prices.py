TAX_PERCENT = 20


def total(cents):
    return sum(cents) * (100 + TAX_PERCENT) // 100
