"""Compares tinygrad's CUDA back end with its CPU back end on a matmul, a convolution and some training steps."""

import numpy as np
from tinygrad import Context, Tensor, TinyJit, nn


def data(*shape):
    return np.random.default_rng(shape).standard_normal(shape, dtype=np.float32)


def matmul(device):
    return (Tensor(data(96, 130), device=device) @ Tensor(data(130, 72), device=device)).numpy()


def convolution(device):
    image, filters = Tensor(data(2, 3, 24, 24), device=device), Tensor(data(8, 3, 3, 3), device=device)
    return image.conv2d(filters, padding=1).relu().max_pool2d().numpy()


def training(device):
    images = Tensor(data(16, 1, 12, 12), device=device).realize()
    labels = Tensor(np.arange(16, dtype=np.int32) % 4, device=device).realize()
    weights = [Tensor(0.1 * data(*shape), device=device) for shape in [(4, 1, 3, 3), (400, 4)]]
    optimizer = nn.optim.SGD(weights, lr=0.05)

    @TinyJit  # From its third call on, this goes through a CUDA graph.
    def step():
        optimizer.zero_grad()
        loss = (images.conv2d(weights[0]).relu().flatten(1) @ weights[1]).sparse_categorical_crossentropy(labels)
        loss.backward()
        return loss.realize(*optimizer.schedule_step())

    with Context(TRAINING=1):
        losses = [step().item() for _ in range(6)]
    assert losses[-1] < losses[0]
    return np.concatenate([losses, *(weight.numpy().ravel() for weight in weights)])


for job in (matmul, convolution, training):
    ours, reference = job("CUDA"), job("CPU")
    np.testing.assert_allclose(ours, reference, rtol=1e-4, atol=1e-4)
    print(f"{job.__name__}: {ours.size} values, at most {np.abs(ours - reference).max():.1e} apart")
