"""Draws each kernel's speed over the best peer's, as an SVG bar chart."""

import math

WIDTH, LABELS, MARGIN, ROW = 640, 130, 44, 14


def draw(title: str, ratios: dict[str, float]) -> str:
    low = math.floor(math.log2(min([0.5, *ratios.values()])))
    high = math.ceil(math.log2(max([2.0, *ratios.values()])))
    bottom = MARGIN + ROW * len(ratios)

    def place(ratio: float) -> float:
        return LABELS + (math.log2(ratio) - low) / (high - low) * (WIDTH - LABELS - MARGIN)

    def text(x: float, y: float, words: str, anchor: str) -> str:
        return f'<text x="{x:.0f}" y="{y}" text-anchor="{anchor}">{words}</text>'

    parts = [text(WIDTH / 2, 16, title, "middle")]
    for ratio in (2.0**power for power in range(low, high + 1)):
        parts.append(f'<path d="M{place(ratio):.0f} {MARGIN - 4}V{bottom}" stroke="#ccc"/>')
        parts.append(text(place(ratio), MARGIN - 8, f"{ratio:g}x", "middle"))
    for index, name in enumerate(sorted(ratios, key=ratios.__getitem__, reverse=True)):
        ratio, y = ratios[name], MARGIN + ROW * index
        left, right = sorted((place(1), place(ratio)))
        colour = "#2b6cb0" if ratio >= 1 else "#c05621"
        parts.append(
            f'<path d="M{left:.0f} {y}H{right:.0f}v{ROW - 3}H{left:.0f}" fill="{colour}"/>'
        )
        parts.append(text(LABELS - 8, y + 9, name, "end"))
        parts.append(text(right + 4, y + 9, f"{ratio:.2f}", "start"))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 8}" '
        'font-family="sans-serif" font-size="11">\n'
        '<rect width="100%" height="100%" fill="white"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )
