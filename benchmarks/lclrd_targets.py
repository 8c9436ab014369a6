"""LC-LRD's accuracy on the first paper's data, as means over the published splits."""

from common import DATA, evaluate


def yaleb(per_class: int, *arguments: str) -> str:
    folder = DATA / "yaleb"
    splits = folder / f"{per_class}Train"
    return percent(folder / "YaleB_32x32.mat", "--splits", splits, *arguments)


def percent(*arguments: object) -> str:
    return f"{100 * evaluate(*arguments)['accuracy']['mean']:.2f}"


def main() -> None:
    for name, options in {"defaults": [], "power=1": ["--set", "power=1"]}.items():
        sizes = (5, 10, 20, 30, 40)
        print(name, "at", sizes, "a class:", *(yaleb(size, *options) for size in sizes), flush=True)
        salts = [f"salt:{share}" for share in (0.05, 0.1, 0.15, 0.2, 0.25)]
        print(name, *salts, *(yaleb(30, "--corrupt", s, *options) for s in salts), flush=True)
    for damage in (["random:0.25"], ["block:0.2"], ["salt:0.25", "--corrupt-on", "test"]):
        print(*damage, yaleb(30, "--corrupt", *damage), flush=True)
    for options in ([], ["--set", "atoms_per_class=30"]):
        print("MNIST 2k/2k", *options, percent(DATA / "mnist" / "2k2k.mat", *options), flush=True)


if __name__ == "__main__":
    main()
