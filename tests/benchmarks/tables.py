"""Prints figures as Markdown."""


def print_by_size(corner, sizes, columns):
    """A column for each size, from a dict of figures by name."""
    print(f"| {corner} |", " | ".join(f"{size:,}" for size in sizes), "|")
    print("|---" * (len(columns) + 1) + "|")
    for name in columns[0]:
        print(f"| {name} |", " | ".join(column[name] for column in columns), "|")
