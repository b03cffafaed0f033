"""Choosing the readers for a file."""

from collections.abc import Sequence

from kafka_headroom.declared.documents import read_documents
from kafka_headroom.declared.formats import kubernetes
from kafka_headroom.declared.reading import Reading
from kafka_headroom.declared.text import decode
from kafka_headroom.model.definition import SchemaMapping


class Dispatcher:
    def __init__(self, reading: Reading, mappings: Sequence[SchemaMapping]) -> None:
        self._reading = reading

    def read(self, path: str, named: bool) -> None:
        text = decode(self._reading.files.read(path), lenient=True)
        if kubernetes.may_hold(text):
            self._reading.texts[path] = text
            read_documents(text, path, [kubernetes], self._reading)

    def finish(self) -> None:
        for step in self._reading.postponed:
            step()
