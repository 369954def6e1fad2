"""CityBench's query files run unchanged on the start of its streams, and give the answers of a twin."""

import functools
import gc
import json
import os
import subprocess
import sys
import unittest
from collections import Counter
from pathlib import Path

from conjunctive import Query, milliseconds_of, read_graph, read_stream
from harness import SANITIZED, CommandTest

ROOT = Path(__file__).resolve().parents[2]
CITY = Path(os.environ.get("SEMCEP_DATA", ROOT.parent / "shared" / "data")) / "rsp" / "citybench"
SENSORS = CITY / "dataset" / "SensorRepository.n3"
NAMED = {"culturalevents": "AarhusCulturalEvents", "libraryevents": "AarhusLibraryEvents"}
ROWS = 24
# These multiply their windows with each other or with all public events: thousands of rows a second.
LARGE = {"Q2", "Q4", "Q5", "Q8", "Q9", "Q10_5", "Q10_8"}
ROWS_IF_LARGE = 3 if SANITIZED else 5
# The user comes near an event in row 7, and a car park is first full in row 1,722.
SKIPPED_ROWS = {"Q4": 5, "Q7": 1710}
NEVER_ANSWERED = {
    "csparql_query/Q12": "it asks for over three readings of a sensor, in a window that holds three",
    "csparql_query/location_parking_1": "it misspells hasLongitude",
    "cqels_query/location_parking_1": "it misspells hasLongitude",
}

static_graph = functools.cache(read_graph)
stream_events = functools.cache(read_stream)
millisecond = functools.cache(milliseconds_of)


def file_of(source):
    return CITY / "dataset" / f"{NAMED.get(source, Path(source).stem)}.n3"


@functools.cache
def comparable(value):
    if isinstance(value, str) and value != "INF":
        return "_:" if value.startswith("_:") else value
    return None if value is None else f"{float(value):.10g}"


def bag(rows):
    return Counter((time, *map(comparable, values)) for time, *values in rows)


@unittest.skipUnless(CITY.exists(), "CityBench is absent")
class CityBench(CommandTest):
    def streams(self, skip, rows):
        folder = self.folder / f"{skip}-{rows}"
        if not folder.exists():
            convert = [sys.executable, ROOT / "bench" / "citybench", CITY, folder]
            subprocess.run([*convert, f"--skip={skip}", f"--rows={rows}"], check=True)
        return folder

    def check(self, file):
        query = Query(file.read_text())
        folder = self.streams(SKIPPED_ROWS.get(file.stem, 0), ROWS_IF_LARGE if file.stem in LARGE else ROWS)
        inputs = {name: folder / f"{name.partition('#')[2]}.trig" for name, _, _ in query.windows}
        knowledge = {source: file_of(source) for source in query.sources}
        options = [f"--input <{name}>={path}" for name, path in inputs.items()]
        options += [f"--kb <{name}>={path}" for name, path in knowledge.items()]
        if not query.merged:
            knowledge[""] = SENSORS
            options.append(f"--kb {SENSORS}")
        rows = map(json.loads, self.semcep(f"run {file} {' '.join(options)}").stdout.splitlines())
        found = bag((millisecond(row["time"]), *map(row.get, query.columns)) for row in rows)

        static = {name: [static_graph(path)] for name, path in knowledge.items()}
        streams = {name: stream_events(path) for name, path in inputs.items()}
        expected = bag(query.answers(static, streams).elements())
        self.assertEqual(not expected, f"{file.parent.name}/{file.stem}" in NEVER_ANSWERED)
        missing, unexpected = list(expected - found)[:3], list(found - expected)[:3]
        self.assertEqual((missing, unexpected), ([], []), f"{found.total()} rows for {expected.total()}")

    def test_every_query(self):
        files = sorted(CITY.glob("*_query/*.txt"))
        self.assertEqual(len(files), 37)
        for file in files:
            with self.subTest(f"{file.parent.name}/{file.stem}"):
                self.check(file)

    def test_rows_become_the_observations_of_the_benchmark(self):
        def first_values(sensor):
            _, graph = min(read_stream(self.streams(0, 1) / f"{sensor}.trig"), key=lambda event: event[0])
            pairs = graph.index[None, "http://purl.oclc.org/NET/sao/hasValue", None]
            return {name.rpartition("-")[2]: value for name, value in pairs}

        self.assertEqual(first_values("AarhusParkingDataKALKVAERKSVEJ"), {"ParkingVacancy": 210 - 115})
        self.assertEqual(first_values("AarhusPollutionData158505"), {"API": 98})
        weather = {"Humidity": 56, "Temperature": 18, "WindSpeed": 7.4}
        self.assertEqual(first_values("AarhusWeatherData0"), weather)
        traffic = {"AvgSpeed": 52, "VehicleCount": 1, "MeasureTime": 141}
        traffic |= {"CongestionLevel": 1 / 2065, "EstimatedTime": 2065 / 52}
        self.assertEqual(first_values("AarhusTrafficData158505"), traffic)


if __name__ == "__main__":
    gc.disable()  # it would walk the static graphs again and again
    unittest.main(verbosity=2)
