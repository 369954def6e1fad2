"""A seeded building in the terms of examples/fire, its readings, and the verdict on each."""

import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

PREFIXES = """@prefix : <http://example.org/building/> .
@prefix prov: <http://www.w3.org/ns/prov#> .
@prefix sosa: <http://www.w3.org/ns/sosa/> .
@prefix ssn: <http://www.w3.org/ns/ssn/> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
FIRST_MILLISECOND = 1_700_000_000_000
ROOMS = 125
# What is said of a room, and whether that makes it an office.
ROOM_KINDS = [
    ("a :OpenPlanOffice", True),
    (":furnishedWith [ a :StandingDesk ]", True),
    (":furnishedWith [ a :Table ]", False),
    ("a :Kitchen", False),
    ("a :Room", False),
]
# The sensors of each room, and whether they measure temperature.
SENSOR_KINDS = [
    ("Thermometer", True),
    ("Thermocouple", True),
    ("Hygrometer", False),
    ("SmokeDetector", False),
]


class Sensor(NamedTuple):
    name: str
    measures_temperature: bool
    in_office: bool


class Reading(NamedTuple):
    millisecond: int
    sensor: Sensor
    value: float

    def conditions(self) -> tuple[bool, bool, bool]:
        return self.sensor.measures_temperature, self.sensor.in_office, self.value >= 40

    def matches(self) -> bool:
        return all(self.conditions())

    def time(self) -> datetime:
        return EPOCH + timedelta(milliseconds=self.millisecond)


def write_building(path: Path) -> list[Sensor]:
    """Every other room has its sensors in a ceiling unit, so that only a chain tells where they are."""
    sensors: list[Sensor] = []
    lines = [PREFIXES]
    for room in range(ROOMS):
        facts, office = ROOM_KINDS[room % len(ROOM_KINDS)]
        lines.append(f":room{room} {facts} ; sosa:hosts :unit{room} .")
        holder = f":unit{room} ssn:hasSubSystem" if room % 2 else f":room{room} sosa:hosts"
        for kind, temperature in SENSOR_KINDS:
            name = f"sensor{len(sensors)}"
            lines.append(f"{holder} :{name} . :{name} a :{kind} .")
            sensors.append(Sensor(name, temperature, office))
    path.write_text("\n".join(lines) + "\n")
    return sensors


def readings(sensors: list[Sensor], count: int) -> Iterator[Reading]:
    """One for each millisecond, the same on every call. One in twenty is 40 or more."""
    chance = random.Random(1)
    for millisecond in range(FIRST_MILLISECOND, FIRST_MILLISECOND + count):
        yield Reading(millisecond, chance.choice(sensors), chance.randrange(210, 410) / 10)


def as_csv(reading: Reading) -> str:
    return f"{reading.millisecond},{reading.sensor.name},{reading.value}\n"


def as_trig(reading: Reading) -> str:
    number, time = reading.millisecond - FIRST_MILLISECOND, reading.time().isoformat(timespec="milliseconds")
    facts = f"sosa:madeBySensor :{reading.sensor.name} ; sosa:hasSimpleResult {reading.value}"
    return f':g{number} prov:generatedAtTime "{time}"^^xsd:dateTime .\n:g{number} {{ :o{number} {facts} }}\n'
