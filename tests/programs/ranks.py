"""Two processes read an artifact whose rows hold their own numbers, and save the batches that they got."""

import json
import os
import sys
from collections import defaultdict
from pathlib import Path

import torch

import batchmill

HOW, ARTIFACT, FOLDER = sys.argv[1:4]
seen = defaultdict(list)


def note(key, batch):
    seen[key].append(batch[0][:, 0].int().tolist())


def save(rank):
    Path(FOLDER, f"{rank}.json").write_text(json.dumps(seen))


def by_hand(rank):
    parts = batchmill.loaders(ARTIFACT, 4, distributed=True)
    torch.distributed.init_process_group("gloo", init_method=f"file://{FOLDER}/meeting", rank=rank, world_size=2)
    for epoch in range(2):
        for part, loader in parts.items():
            for batch in loader:
                note(f"{part} {epoch}", batch)
    save(rank)
    torch.distributed.barrier()
    torch.distributed.destroy_process_group()


def by_lightning(distributed):
    import lightning

    class Model(lightning.LightningModule):
        def __init__(self):
            super().__init__()
            self.layer = torch.nn.Linear(1, 1)

        def train_dataloader(self):
            return batchmill.loader(ARTIFACT, "train", 4, shuffle=True, distributed=distributed)

        def training_step(self, batch):
            note(f"train {self.current_epoch}", batch)
            return self.layer(batch[0]).mean()

        def validation_step(self, batch):
            note(f"val {self.current_epoch}", batch)

        def configure_optimizers(self):
            return torch.optim.SGD(self.parameters(), 0.01)

    quiet = {"logger": False, "enable_checkpointing": False, "enable_progress_bar": False, "num_sanity_val_steps": 0}
    trainer = lightning.Trainer(accelerator="cpu", devices=2, strategy="ddp", max_epochs=2, **quiet)
    trainer.fit(Model(), val_dataloaders=batchmill.loader(ARTIFACT, "val", 4, distributed=distributed))
    save(trainer.global_rank)
    trainer.strategy.barrier()


if __name__ == "__main__":
    os.environ |= {"MASTER_ADDR": "127.0.0.1", "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
    if HOW == "gloo":
        torch.multiprocessing.start_processes(by_hand, nprocs=2, start_method="fork")
    else:
        by_lightning(distributed=HOW == "lightning-distributed")
