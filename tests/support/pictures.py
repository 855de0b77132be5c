"""Reads the SVG of time charts and flame graphs, which must be well-formed."""

import re
from collections import Counter
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

SCALES = {"ns": 1, "us": 10**3, "ms": 10**6, "s": 10**9}


def parse(data: bytes) -> Element:
    root = ElementTree.fromstring(data)
    for element in root.iter():
        element.tag = element.tag.removeprefix("{http://www.w3.org/2000/svg}")
    return root


def of_class(root: Element, name: str) -> list[Element]:
    return [each for each in root.iter() if name in each.get("class", "").split()]


def number(element: Element, attribute: str) -> float:
    return float(element.attrib[attribute])


def tip(element: Element) -> str:
    return element.findtext(".//title", "")


def words(root: Element) -> list[str]:
    return [each.text or "" for each in root.iter("text")]


def times(text: str) -> Counter[str]:
    """The nanoseconds of a tooltip's lines "what: 1.25 ms"."""
    found = re.findall(r"^([\w ]+): (?:at least )?([\d.]+) (\w+)", text, re.MULTILINE)
    return Counter({what: round(float(size) * SCALES[unit]) for what, size, unit in found})


def task_rows(chart: Element) -> dict[int, Element]:
    return {int(of_class(row, "end")[0].text or ""): row for row in of_class(chart, "task")}


def frames(graph: Element) -> dict[str, Element]:
    """A flame graph's frames by their paths, "comm;main;f", found from where they are drawn."""
    group = graph.find("g[@id='frames']")
    assert group is not None
    found = {"": group[0]}
    below: dict[int, list[tuple[str, Element]]] = {0: [("", group[0])]}
    for frame in group[1:]:
        depth, middle = int(frame.attrib["data-depth"]), corner(frame)[0] + width(frame) / 2
        (parent,) = [p for p, f in below[depth - 1] if 0 <= middle - corner(f)[0] < width(f)]
        path = f"{parent};{tip(frame).splitlines()[0]}"
        below.setdefault(depth, []).append((path, frame))
        found[path[1:]] = frame
    return found


def corner(frame: Element) -> list[float]:
    return [float(each) for each in re.findall(r"[\d.]+", frame.attrib["transform"])]


def width(frame: Element) -> float:
    return number(frame[1], "width")
