"""torchvision's classification data sets: the arguments that give each part. Planning uses it, so it is light."""

from typing import Any

from batchmill.config.part_names import WHOLE

Parts = dict[str, dict[str, Any]]


def _splits(**values: str) -> Parts:
    return {part: {"split": value} for part, value in values.items()}


_FLAG: Parts = {"train": {"train": True}, "test": {"train": False}}
_TWO = _splits(train="train", test="test")
_THREE = _splits(train="train", val="val", test="test")
_NO_TEST = _splits(train="train", val="val")  # their test labels are not published

TORCHVISION_SETS: dict[str, Parts] = {
    **dict.fromkeys(("CIFAR10", "CIFAR100", "EMNIST", "FashionMNIST", "KMNIST", "MNIST", "QMNIST", "USPS"), _FLAG),
    **dict.fromkeys(("FER2013", "Food101", "GTSRB", "LFWPeople", "StanfordCars", "STL10", "SVHN"), _TWO),
    **dict.fromkeys(("DTD", "FGVCAircraft", "Flowers102", "PCAM", "RenderedSST2"), _THREE),
    **dict.fromkeys(("CLEVRClassification", "ImageNet", "Imagenette"), _NO_TEST),
    **{name: {WHOLE: {}} for name in ("Caltech101", "Caltech256", "EuroSAT", "INaturalist", "SEMEION", "SUN397")},
    "CelebA": {
        part: {"split": split, "target_type": "identity"}
        for part, split in (("train", "train"), ("val", "valid"), ("test", "test"))
    },
    "Country211": _splits(train="train", val="valid", test="test"),
    "Omniglot": {"train": {"background": True}, "test": {"background": False}},
    "OxfordIIITPet": {
        part: {"split": split, "target_types": "category"} for part, split in (("train", "trainval"), ("test", "test"))
    },
    "Places365": _splits(train="train-standard", val="val"),
}
