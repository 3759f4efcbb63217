"""Train a small CNN on CIFAR-10, or on any artifact of images, with augmentation and mixup.

snakemake --cores 2 results/cifar10-holdout.h5
python examples/train_cifar.py results/cifar10-holdout.h5 --epochs 30
"""

import argparse

import torch
from torch import nn
from torch.nn.functional import cross_entropy

import batchmill


def network(channels: int, classes: int) -> nn.Module:
    layers: list[nn.Module] = []
    for inputs, outputs in ((channels, 32), (32, 64), (64, 128)):
        layers += [nn.Conv2d(inputs, outputs, 3, padding=1), nn.MaxPool2d(2), nn.BatchNorm2d(outputs), nn.ReLU()]
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(2), nn.Flatten(), nn.Linear(512, classes))


@torch.no_grad()
def accuracy(model: nn.Module, loader: batchmill.Loader) -> float:
    model.eval()
    return sum(int((model(x).argmax(1) == y).sum()) for x, y in loader) / len(loader.dataset)


def main(artifact: str, epochs: int, batch_size: int, seed: int) -> None:
    torch.manual_seed(seed)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    augment = batchmill.Augment(flip=True, translate=4, cutout=16, mixup=0.2)
    parts = batchmill.loaders(
        artifact, batch_size, normalize=True, augment=augment, drop_last=True, seed=seed, device=device
    )
    train = parts["train"]
    model = network(len(train.dataset[0][0]), len(batchmill.manifest(artifact)["classes"])).to(device)
    optimizer = torch.optim.AdamW(model.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.005, total_steps=epochs * len(train))
    for epoch in range(epochs):
        model.train()
        for x, y_a, y_b, lam in train:
            scores = model(x)
            optimizer.zero_grad()
            (lam * cross_entropy(scores, y_a) + (1 - lam) * cross_entropy(scores, y_b)).backward()
            optimizer.step()
            schedule.step()
        if "val" in parts:
            print(f"epoch {epoch}: val accuracy {accuracy(model, parts['val']):.4f}")
    print(f"test accuracy {accuracy(model, parts['test']):.4f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("artifact")
    parser.add_argument("--epochs", type=int, default=30)
    parser.add_argument("--batch-size", type=int, default=128)
    parser.add_argument("--seed", type=int, default=0)
    main(**vars(parser.parse_args()))
