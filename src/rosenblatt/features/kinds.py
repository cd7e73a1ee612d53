"""Each kind of schema's encoding."""

from typing import Any

from rosenblatt.features.encoding import Encoding
from rosenblatt.features.fitting import fit_encoding
from rosenblatt.features.pixels import GlyphEncoding
from rosenblatt.features.sparse import SparseEncoding, UsedIndices, _distinct, fit_sparse
from rosenblatt.features.summary import TableSummary
from rosenblatt.features.table import TableEncoding
from rosenblatt.notes import Notes
from rosenblatt.reading.source import Batch
from rosenblatt.reading.svmlight import SparseSchema
from rosenblatt.reading.tables.schema import TableSchema


def summarise(schema: Any, batch: Batch) -> Any:
    if isinstance(schema, TableSchema):
        return TableSummary.of(batch, schema)
    return UsedIndices(
        _distinct(batch.inputs.indices if isinstance(schema, SparseSchema) else batch.lines[:0])
    )


def fit(schema: Any, summary: Any, notes: Notes) -> Encoding:
    if isinstance(schema, TableSchema):
        return fit_encoding(schema, summary, notes)
    if isinstance(schema, SparseSchema):
        return fit_sparse(schema, summary, notes)
    return GlyphEncoding(schema.shape, schema.aligned, schema.stretch, schema.light_ink)


def encoding_from_json(saved: dict[str, Any]) -> Encoding:
    if saved["kind"] == "glyphs":
        return GlyphEncoding.from_json(saved)
    return (TableEncoding if saved["kind"] == "table" else SparseEncoding).from_json(saved)
