"""What `export` prints: the inputs and outputs that a caller of the ONNX file must know."""

from pathlib import Path

import onnx

from rosenblatt.views.console import out, safe, say, table

_MOST_INPUTS = 40


def show_signature(proto: onnx.ModelProto, path: Path) -> None:
    say(f"Saved {path}, for ONNX opset {proto.opset_import[0].version}")
    listed = table(left=["", "name", "type", "holds"], right=[])
    for role, values in ("input", proto.graph.input), ("output", proto.graph.output):
        for value in values[:_MOST_INPUTS]:
            tensor = value.type.tensor_type
            element = onnx.TensorProto.DataType.Name(tensor.elem_type).lower()
            shape = ", ".join(each.dim_param or str(each.dim_value) for each in tensor.shape.dim)
            listed.add_row(role, safe(value.name), f"{element} [{shape}]", safe(value.doc_string))
        if len(values) > _MOST_INPUTS:
            listed.add_row(role, f"{len(values) - _MOST_INPUTS:,} more")
    out.print("", listed, sep="\n")
