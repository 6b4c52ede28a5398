"""Products and transforms beside OpenBLAS and FFTW."""

from pathlib import Path

from rig import Rig, show, show_ratio


def time_products(rig: Rig, side: int, batch: int) -> tuple[float, dict[str, float]]:
    """Our seconds for A B and A B^H over the batch, and those of each way to use OpenBLAS."""
    runs = [rig.baseline("libraries", "product", side, batch)]
    # OpenBLAS takes a processor newer than itself for a very old one, so it also gets the widest kernels by name.
    flags = Path("/proc/cpuinfo").read_text().split()
    if core := "SkylakeX" if "avx512vl" in flags else "Haswell" if "avx2" in flags else None:
        runs.append(rig.baseline("libraries", "product", side, batch, env={"OPENBLAS_CORETYPE": core}))
    best = {name: min(run[name] for run in runs) for name in runs[0]}
    return best.pop("clseis"), best


def product(rig: Rig) -> None:
    """Batched complex products beside OpenBLAS at its best."""
    for side, batch in rig.pick([(128, 400), (200, 200), (256, 100)], [(37, 3)]):
        print(f"{2 * batch} products of side {side}")
        ours, theirs = time_products(rig, side, batch)
        for name, seconds in {"clseis": ours, **theirs}.items():
            show(name, seconds, f"{2 * batch * 8 * side**3 / seconds / 1e9:.0f} GFLOP/s")
        show_ratio("faster than the best of OpenBLAS", min(theirs.values()) / ours)


def fft(rig: Rig) -> None:
    """Real transforms, to frequency-major spectra and back, beside FFTW."""
    for length, count in rig.pick([(1280, 40000), (3072, 20000), (4096, 10000)], [(256, 37)]):
        print(f"{count} traces padded to {length} samples")
        seconds = rig.baseline("libraries", "fft", length, count)
        for name in seconds:
            show(name, seconds[name])
        show_ratio("faster than FFTW", seconds["FFTW"] / seconds["clseis"])
