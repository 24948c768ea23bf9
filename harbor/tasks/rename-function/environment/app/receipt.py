from prices import total as with_tax


def receipt(basket, delivery):
    return f"total: {basket.total() + with_tax([delivery])}"
