"""Linear layers on oneDNN, which on AMD processors is much faster than torch's default library."""

import torch
from transformers.pytorch_utils import Conv1D


class OneDnnLinear(torch.nn.Module):  # type: ignore[misc]
    """The same product as `torch.nn.Linear`, for inference on the CPU."""

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor | None) -> None:
        super().__init__()
        self.weight, self.bias = weight, bias

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        """Return inputs @ weight.T + bias."""
        rows = inputs.reshape(-1, inputs.shape[-1]).to(self.weight.dtype)
        # Converting the weight at each call costs little, and saves keeping a second copy.
        product = torch.nn.functional.linear(rows.contiguous().to_mkldnn(), self.weight.to_mkldnn())
        outputs = product.to_dense().float()
        if self.bias is not None:
            outputs += self.bias
        return outputs.reshape(*inputs.shape[:-1], -1)


def use_onednn(model: torch.nn.Module, dtype: torch.dtype) -> None:
    """Replace the model's linear layers. Conv1D is GPT-2's name for a transposed one."""
    for parent in list(model.modules()):
        for name, layer in list(parent.named_children()):
            if type(layer) in (torch.nn.Linear, Conv1D):
                weight, bias = (
                    layer.get_parameter("weight").detach(),
                    layer.state_dict().get("bias"),
                )
                weight = weight.T if type(layer) is Conv1D else weight
                setattr(parent, name, OneDnnLinear(weight.to(dtype).contiguous(), bias))
