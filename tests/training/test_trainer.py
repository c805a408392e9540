from itertools import islice

import numpy as np
import pytest
import torch

from tests.training.toy_task import Toy, ToyTask
from trackdepth import TrackdepthError
from trackdepth.training.examples import gather_examples, prepare_examples
from trackdepth.training.optimizers import orthogonalize
from trackdepth.training.trainer import Budget, Trainer

DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU"))]


def new_trainer(name="toy", seed=0, device="cpu"):
    torch.manual_seed(0)
    task = ToyTask(name)
    return Trainer(task, Toy(), gather_examples(prepare_examples(task, range(4)), device), seed=seed)


def weights(trainer):
    return torch.cat([parameter.flatten() for parameter in trainer.network.parameters()])


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("name", ["toy", "toy-muon"])
def test_loss_falls(name, device):
    losses = list(new_trainer(name, device=device).run(Budget(steps=100)))
    assert len(losses) == 100
    assert np.mean(losses[-10:]) < 0.1 * losses[0]


def test_seed_chooses_the_batches():
    first, again, other = (list(new_trainer(seed=seed).run(Budget(steps=4))) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("name", ["toy", "toy-muon"])
def test_resumed_run_ends_exactly_where_an_unbroken_one_does(name, tmp_path):
    unbroken, broken, resumed = (new_trainer(name) for _ in range(3))
    list(unbroken.run(Budget(steps=12)))
    list(islice(broken.run(Budget(steps=12)), 5))
    broken.save_checkpoint(tmp_path / "checkpoint.npz")
    resumed.load_checkpoint(tmp_path / "checkpoint.npz")
    assert len(list(resumed.run(Budget(steps=12)))) == 7
    assert torch.equal(weights(resumed), weights(unbroken))


def test_time_already_spent_counts_against_the_budget():
    trainer = new_trainer()
    trainer.seconds = 60.0
    assert not list(trainer.run(Budget(steps=10, minutes=1)))


def test_batch_that_is_not_finite_leaves_the_weights_sound():
    task = ToyTask("toy-muon")
    trainer = Trainer(task, Toy(), {"image": torch.full((1, 1, 8, 8), torch.nan)})
    list(trainer.run(Budget(steps=2)))
    assert weights(trainer).isfinite().all()


def test_checkpoint_of_another_run_is_refused(tmp_path):
    new_trainer(seed=1).save_checkpoint(tmp_path / "checkpoint.npz")
    with pytest.raises(TrackdepthError, match=r"seed 1.*seed 2"):
        new_trainer(seed=2).load_checkpoint(tmp_path / "checkpoint.npz")


@pytest.mark.parametrize("damage", ["cut", "empty", "pickled"])
def test_damaged_checkpoint_is_refused(tmp_path, damage):
    path = tmp_path / "checkpoint.npz"
    new_trainer().save_checkpoint(path)
    if damage == "pickled":
        np.savez(path, trackdepth_notes=np.array({"format": 1}))
    else:
        path.write_bytes(path.read_bytes()[: 500 if damage == "cut" else 0])
    with pytest.raises(TrackdepthError, match="damaged"):
        new_trainer().load_checkpoint(path)


@pytest.mark.parametrize("shape", [(2, 8, 30), (1, 30, 8)])
def test_orthogonalized_matrix_is_near_its_polar_factor(shape):
    matrices = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    u, _, vt = torch.linalg.svd(matrices, full_matrices=False)
    assert torch.linalg.matrix_norm(orthogonalize(matrices) - u @ vt, ord=2).max() < 0.35
