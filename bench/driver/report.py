"""The tables. The first platform is the subject, and a ratio above 1 means that it is faster."""

from statistics import geometric_mean

from .measure import Row

LIMIT = "limit"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    return f"{seconds * 1e6:.1f} us" if seconds < 1e-3 else f"{seconds * 1e3:.2f} ms"


def ratio(row: Row, subject: str, peer: str) -> float | None:
    ours, theirs = row.best(subject), row.best(peer)
    return theirs / ours if ours and theirs else None


def against_best(rows: list[Row], subject: str, peers: list[str]) -> dict[str, float]:
    ratios = {row.name: [r for peer in peers if (r := ratio(row, subject, peer))] for row in rows}
    return {name: min(each) for name, each in ratios.items() if each}


def print_line(label: str, cells: list[str]) -> None:
    print(f"{label:<30}" + "".join(f"{cell:>12}" for cell in cells).rstrip(), flush=True)


class Table:
    def __init__(self, platforms: list[str]) -> None:
        self._platforms = platforms
        self._subject, *self._peers = platforms
        self._bandwidth = 0.0
        self._flops = 0.0

    def heading(self, title: str, *more: str) -> None:
        print()
        print_line(title, [*self._platforms, *(f"x {peer}" for peer in self._peers), *more])

    def row(self, row: Row) -> None:
        cells = [
            "FAILED" if name in row.failures else duration(row.best(name))
            for name in self._platforms
        ]
        ratios = [ratio(row, self._subject, peer) for peer in self._peers]
        cells += [f"{value:.2f}" if value else "-" for value in ratios]
        label = f"{row.name:<18}{row.kind}" if row.kind else row.name
        print_line(label, [*cells, self._share_of_limit(row)])

    def set_limits(self, rows: list[Row]) -> None:
        """The device's limits are the best rates that any platform reached."""
        for row in rows:
            seconds = min(filter(None, map(row.best, self._platforms)), default=None)
            if seconds and row.operations:
                self._flops = row.operations / seconds
            elif seconds:
                self._bandwidth = row.traffic / seconds
        print(f"\nLimits: {self._bandwidth / 1e9:.0f} GB/s, {self._flops / 1e9:.0f} GFLOP/s")

    def summary(self, rows: list[Row]) -> None:
        print()
        groups = {peer: [peer] for peer in self._peers}
        if len(groups) > 1:
            groups["the best peer"] = self._peers
        for peer, members in groups.items():
            if ratios := against_best(rows, self._subject, members):
                worst = min(ratios, key=ratios.__getitem__)
                print(
                    f"{self._subject} against {peer}: geometric mean "
                    f"{geometric_mean(ratios.values()):.2f}x over {len(ratios)} of {len(rows)} "
                    f"kernels; lowest {ratios[worst]:.2f}x ({worst})"
                )

    def _share_of_limit(self, row: Row) -> str:
        seconds = row.best(self._subject)
        if not (seconds and row.traffic and self._bandwidth and self._flops):
            return ""
        return f"{max(row.traffic / self._bandwidth, row.operations / self._flops) / seconds:.0%}"
