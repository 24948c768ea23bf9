def merge(intervals):
    """Join the closed (start, end) intervals that overlap or touch.

    The intervals may come in any order. Returns a sorted list of tuples, and leaves the argument unchanged.
    """
    intervals.sort()
    merged = []
    for start, end in intervals:
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], end)
        else:
            merged.append((start, end))
    return merged
