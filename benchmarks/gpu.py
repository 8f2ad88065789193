"""`python -m benchmarks.gpu` times tensors on a CUDA device beside TorchMetrics, whose validation is off."""

import time

import torch
from torchmetrics.classification import MulticlassConfusionMatrix

import offdiag as od

GOAL = 2


def best_time(work):
    times = []
    for _ in range(7):
        torch.cuda.synchronize()
        start = time.perf_counter()
        work()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return min(times)


def race(title, classes, dtype, batches, size):
    random = torch.Generator("cuda").manual_seed(0)
    actual, guess = torch.randint(classes, (2, batches, size), generator=random, device="cuda", dtype=dtype)
    predicted = torch.where(torch.rand(actual.shape, generator=random, device="cuda") < 0.8, actual, guess)
    pairs = list(zip(actual, predicted, strict=True))

    def ours():
        running = od.Accumulator()
        for pair in pairs:
            running.update(*pair)
        return running.compute().to_array()

    def theirs():
        running = MulticlassConfusionMatrix(classes, validate_args=False).cuda()
        for true, found in pairs:
            running.update(found, true)
        return running.compute().cpu().numpy()

    assert (ours() == theirs()).all()
    mine, peer = best_time(ours), best_time(theirs)
    verdict = "met" if peer / mine >= GOAL else "**missed**"
    print(f"| {title} | {mine * 1e3:.3g} ms | {peer * 1e3:.3g} ms | {peer / mine:.2f}x | {GOAL}x | {verdict} |")


if __name__ == "__main__":
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}\n")
    print("| Work | offdiag | TorchMetrics | Ratio | Goal | |\n|---|--:|--:|--:|--:|---|")
    race("100M uint8 pixels, 19 classes", 19, torch.uint8, 1, 100_000_000)
    race("100M int64 pixels, 19 classes", 19, torch.int64, 1, 100_000_000)
    race("500 batches of 256, 100 classes", 100, torch.int64, 500, 256)
