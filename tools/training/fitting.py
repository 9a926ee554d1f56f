"""The optimiser: Muon for the hidden layers and AdamW for the rest, at a rate that falls to nothing."""

import time
from collections import defaultdict

import torch
from torch import nn

from tools.training.layers import Layer

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


def halves(device):
    """bfloat16 doubles the speed where the processor has it, and is far slower where it has not."""
    fast = device.type == "cuda" or torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=fast, cache_enabled=False)


@torch.no_grad()
def _muon(weights, momentum, rate, decay):
    """A step for matrices of one shape. `torch.optim.Muon` cannot change its rate inside a CUDA graph."""
    gradient = torch.stack([weight.grad for weight in weights])
    x = gradient.lerp(momentum.lerp_(gradient, 0.05), 0.95)
    x = x / (x.norm(dim=(1, 2), keepdim=True) + 1e-7)
    with halves(x.device):
        for _ in range(5):  # Newton-Schulz steps towards the nearest orthogonal matrix
            gram = x @ x.mT
            x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    torch._foreach_mul_(weights, 1 - rate * decay)
    torch._foreach_sub_(weights, (x.float() * rate * 0.2 * max(x.shape[1:]) ** 0.5).unbind())


def _recorded(step):
    """The step as one CUDA graph: launching its many small kernels takes longer than running them."""
    side, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    side.wait_stream(torch.cuda.current_stream())
    # cuDNN's guess at the best kernel is up to ten times too slow for some of the layers.
    with torch.backends.cudnn.flags(enabled=True, benchmark=True):
        with torch.cuda.stream(side):
            for _ in range(3):
                step()
        torch.cuda.current_stream().wait_stream(side)
        with torch.cuda.graph(graph):
            step()
    return graph.replay


def fit(model, loss_of_batch, steps, rate=1.0, decay=0.08):
    device, by_shape = next(model.parameters()).device, defaultdict(list)
    hidden = [layer.weight for layer in model.modules() if isinstance(layer, Layer) and layer.rectify]
    for weight in hidden:
        by_shape[weight.shape].append(weight)
    groups = [(weights, torch.zeros(len(weights), *shape, device=device)) for shape, weights in by_shape.items()]
    rest = [p for p in model.parameters() if all(p is not weight for weight in hidden)]
    now, recent = torch.zeros((), device=device), torch.zeros((), device=device)
    adam = torch.optim.AdamW(rest, now, (0.9, 0.98), weight_decay=0.02, fused=True, capturable=device.type == "cuda")

    def step():
        model.zero_grad()
        with halves(device):
            loss = sum(loss_of_batch())
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 2.0, foreach=True)
        adam.step()
        for weights, momentum in groups:
            _muon(weights, momentum, 1.5 * now, decay)
        recent.lerp_(loss.detach(), 0.02)

    model.train()
    began, run = time.monotonic(), _recorded(step) if device.type == "cuda" else step
    for done in range(steps):
        now.fill_(2e-3 * rate * min((done + 1) / 60, 1, 1.25 * (1 - done / steps)))
        run()
        if (done + 1) % 2000 == 0 or done + 1 == steps:
            print(f"{done + 1}/{steps}: loss {recent.item():.3f}, {time.monotonic() - began:.0f} s", flush=True)
    model.zero_grad()
    return model.eval()
