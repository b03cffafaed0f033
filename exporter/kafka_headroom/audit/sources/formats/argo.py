"""A chart's values inside an Argo CD Application or ApplicationSet."""

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.formats import bitnami
from kafka_headroom.audit.sources.formats.documents import read_documents
from kafka_headroom.audit.sources.formats.kubernetes import resources as kubernetes
from kafka_headroom.audit.sources.syntax.values import Value, tables_in


def may_hold(text: str) -> bool:
    return "argoproj.io/" in text and (bitnami.may_hold(text) or kubernetes.may_hold(text))


def declares_topics(text: str) -> bool:
    return False


def read(document: Value, context: ReadContext) -> None:
    for helm in (table.table("helm") for table in tables_in(document) if "helm" in table):
        if "valuesObject" in helm:  # Argo CD then ignores `values`
            bitnami.read(helm["valuesObject"], context)
        elif text := helm.text("values"):
            read_documents(text, helm.path, [bitnami, kubernetes], context, helm.where("values").line + 1)
