"""JUnit XML, which GitLab and Jenkins show as tests. A finding below `--fail-on` is a skipped one."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from kafka_headroom.model.audit.definition import Location
from kafka_headroom.report.audit.audit_report import AuditReport, in_full, place
from kafka_headroom.text.printable import printable


def audit_junit(report: AuditReport) -> str:
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name="kafka-headroom")
    for entry in report.result.unreadable:
        SubElement(_case(suite, "unreadable", "", entry.location), "error", message=printable(entry.message))
    for file in report.unread:
        SubElement(_case(suite, "unread", "", file.location), "skipped", message=printable(file.reason))
    listed = report.listed
    for finding in listed:
        case = _case(suite, finding.check, f"{finding.label or ''} {finding.subject}", finding.location)
        outcome = "failure" if finding.reaches(report.fail_on) else "skipped"
        detail = SubElement(case, outcome, message=printable(finding.message), type=finding.level.value)
        detail.text = "\n".join(map(printable, in_full(finding)))
    with_findings = {(finding.topic, finding.location and finding.location.path) for finding in listed}
    for topic in report.result.topics:
        if (topic.name, topic.location and topic.location.path) not in with_findings:
            _case(suite, "topic", topic.name or topic.identity or "", topic.location)

    counts = {"failures": "failure", "errors": "error", "skipped": "skipped"}
    for element in (root, suite):
        element.set("tests", str(len(suite)))
        for attribute, tag in counts.items():
            element.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
    indent(root)
    # With character references it is right whatever encoding the output has.
    body = tostring(root, encoding="unicode").encode("ascii", "xmlcharrefreplace").decode()
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'


def _case(suite: Element, group: str, name: str, location: Location | None) -> Element:
    name = " ".join(filter(None, [name.strip(), place(location)])) or group
    case = SubElement(suite, "testcase", classname=group, name=printable(name))
    if location:
        case.attrib.update(file=printable(location.path), line=str(location.line))
    return case
