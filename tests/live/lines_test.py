"""Lines over TCP, and in a followed file."""

import itertools
import json
import shutil
import socket
import threading
import unittest

from peers import TcpServer
from runs import CHECKPOINTS, KILLS, LAST, REPLAY, Flood, LiveTest, lines, numbers_in, without_repeats
from servers import free_ports

TOO_LONG = b"x" * (40 << 20) + b"\n"


class Tcp(LiveTest):
    def serve(self, talk):
        self.server = self.enterContext(TcpServer(talk))
        return f"tcp://127.0.0.1:{self.server.port}"

    def listen(self, options="--output out.jsonl"):
        (self.port,) = free_ports(1)
        return self.read(f"tcp://127.0.0.1:{self.port}?listen", options)

    def connect(self, run):
        def attempt():
            try:
                return socket.create_connection(("127.0.0.1", self.port))
            except ConnectionRefusedError:
                return None

        return self.enterContext(run.wait_until(attempt))

    def test_half_a_line_is_dropped_and_a_long_one_is_a_reject(self):
        texts = iter([b"n,pad\r\n1,a\r\n2,b\n3,c", b"n,pad\n" + TOO_LONG + b"34,d\n"])

        def talk(connection):
            connection.sendall(next(texts))
            connection.recv(1)

        run = self.read(self.serve(talk))
        run.wait_for(2)
        self.server.stop()
        run.wait_for_note("trying again")
        self.server.start()
        run.wait_for(34)
        notes = run.stop()
        self.assertEqual(run.numbers(), [1, 2, 34])
        self.assert_one_outage(notes)
        self.assertRegex(notes, "(?s)dropped 3 bytes with no line end.*1 record rejected")

    def test_the_lines_of_several_clients_stay_apart(self):
        run = self.listen()
        one, two = self.connect(run), self.connect(run)
        one.sendall(lines([1]) + b'{"n":')
        run.wait_for(1)
        two.sendall(lines([2]))
        two.close()
        run.wait_for(2)
        one.sendall(b"3}\n")
        run.wait_for(3)
        self.assertEqual(run.numbers(), [1, 2, 3])

    def test_what_has_come_survives_a_kill(self):
        options = "--output out.jsonl --checkpoint state --checkpoint-every 1h"
        run = self.listen(options)
        self.connect(run).sendall(lines(range(100)))
        run.wait_for(99)
        run.kill()
        run = self.read(f"tcp://127.0.0.1:{self.port}?listen", options)
        self.connect(run).sendall(lines([100]))
        run.wait_for(100)
        self.assertEqual(run.numbers(), list(range(101)))

    def test_a_slow_destination_holds_the_source_back(self):
        flood, may_read, received = Flood(), threading.Event(), []

        def pour(connection):
            for message in flood:
                connection.sendall(f"{message}\n".encode())
            connection.recv(1)

        def drink(connection):
            may_read.wait()
            for line in connection.makefile("rb"):
                received.extend(numbers_in([line]))

        run = self.read(self.serve(pour), f"--output {self.serve(drink)}")
        flood.wait_for_stall()
        self.assert_held(run, flood)
        may_read.set()
        run.wait_until(lambda: LAST in received[-1:])
        self.assertEqual(received, flood.numbers())

    def test_matches_for_a_closed_connection_go_to_the_next(self):
        received, clients, has_closed = [], itertools.count(), threading.Event()

        def drink(connection):
            with connection.makefile("rb") as reader:
                for line in itertools.islice(reader, 10 if next(clients) == 0 else None):
                    received.append(line)
            connection.close()
            has_closed.set()

        path = self.folder / "in.jsonl"
        path.write_bytes(lines(range(10)))
        run = self.read("follow:in.jsonl", f"--output {self.serve(drink)}")
        run.wait_until(has_closed.is_set)
        with path.open("ab") as file:
            file.write(lines(range(10, 20)))
        run.wait_until(lambda: 19 in numbers_in(received))
        self.assertEqual(without_repeats(numbers_in(received)), list(range(20)))

    def test_wrong_urls(self):
        self.assertIn("must name a port", self.read("tcp://127.0.0.1").end(2))
        self.assertIn("no option 'listen'", self.write(self.serve(print) + "?listen", 1).end(2))
        self.assertIn("ws, wss", self.write("follow:out", 1).end(2))


class Follow(LiveTest):
    def setUp(self):
        super().setUp()
        self.path, self.old = self.folder / "in.log", self.folder / "in.log.1"

    def append(self, data, path=None):
        with (path or self.path).open("ab") as file:
            file.write(data)

    def rejects(self):
        return [json.loads(line) for line in (self.folder / "rejects.jsonl").read_text().splitlines()]

    def test_it_waits_for_the_file_and_for_whole_lines(self):
        run = self.read("follow:in.log", "--output out.jsonl --rejects rejects.jsonl")
        run.wait_for_note("waiting for the file to appear")
        self.append(b"pad,n\na,1\nb,2")
        run.wait_for(1)
        self.append(b"3\n" + TOO_LONG + b"c,wrong\nd,4\n")
        run.wait_for(4)
        self.assertEqual(run.numbers(), [1, 23, 4])
        run.stop()
        self.assertEqual([reject["line"] for reject in self.rejects()], [4, 5])
        self.assertEqual(self.rejects()[0]["reason"], "the message is longer than 16 MiB")

    def test_each_line_is_a_message(self):
        self.append(b'pad,n\r\na,1\r\n"b,2\n\n{"n":3}\n\0\nc,x\nn,pad\n4,d\n')
        run = self.read("follow:in.log", "--output out.jsonl --rejects rejects.jsonl")
        run.wait_for(4)
        run.stop()
        self.assertEqual(run.numbers(), [1, 3, 4])
        self.assertEqual([reject["line"] for reject in self.rejects()], [3, 6, 7])

    def test_a_stop_does_not_let_a_file_run_ahead(self):
        (self.folder / "plan.cep").write_text(
            f'{REPLAY}STREAM plan (time TIMESTAMP FORMAT "s", n INTEGER)\n'
            "EVENT Missed { MATCH plan AS p SEQ NOT readings WITHIN 5s SELECT p.n AS n }"
        )
        (self.folder / "plan.csv").write_text("time,n\n100,100\n200,200\n300,300\n")
        self.append(b"time,n\n1,1\n3,3\n")
        run = self.launch("plan.cep --input readings=follow:in.log --input plan=plan.csv --output out.jsonl")
        run.wait_for(1)
        run.stop()
        self.assertEqual(run.numbers(), [1, 3])

    def test_a_slip_in_the_url_loses_no_position(self):
        self.append(lines([1]))
        run = self.read("follow:in.log", CHECKPOINTS)
        run.wait_for(1)
        run.stop()
        run = self.read("follow:in.lgo", CHECKPOINTS)
        run.wait_for_note("waiting for the file")
        self.assertIn("new source; the checkpoint's position is for follow:in.log", run.stop())
        self.append(lines([2]))
        run = self.read("follow:in.log", CHECKPOINTS)
        run.wait_for(2)
        self.assertEqual(run.numbers(), [1, 2])
        self.assertNotIn("new source", run.stop())

    def test_commands_that_read_many_times_refuse_it(self):
        for command in ("why", "compare"):
            errors = self.semcep(f"{command} replay.cep --input follow:in.log", 2).stderr
            self.assertIn("is a live source", errors)

    def test_rotation_and_truncation(self):
        self.append(lines([0]))
        run = self.read("follow:in.log")
        run.wait_for(0)
        self.path.rename(self.old)
        self.append(b"")
        self.append(lines([1]), self.old)
        run.wait_for(1)
        self.append(lines([2]), self.old)
        self.append(lines([3, 4]))
        run.wait_for(4)
        self.path.write_bytes(lines([5, 6, 7]))
        run.wait_for(7)
        self.assertEqual(run.numbers(), list(range(8)))
        self.assertIn("the file was truncated", run.stop())

    def test_rotation_between_runs(self):
        def copy_and_truncate():
            shutil.copy(self.path, self.old)
            self.path.write_bytes(b"")

        numbers = itertools.count()
        for rotate in [lambda: self.path.rename(self.old), copy_and_truncate, lambda: None]:
            self.append(lines([next(numbers), last := next(numbers)]))
            run = self.read("follow:in.log", CHECKPOINTS)
            run.wait_for(last)
            run.stop()
            self.append(lines([next(numbers)]))
            rotate()
        self.assertEqual(run.numbers(), list(range(8)))

        self.path.unlink()
        self.append(lines([100]))
        run = self.read("follow:in.log", CHECKPOINTS)
        run.wait_for(100)
        self.assertIn("the file that the checkpoint was reading is gone", run.stop())

    def test_kills_neither_lose_nor_repeat(self):
        self.append(b"pad,n\n")
        for first in range(0, 5000 * KILLS, 5000):
            self.append("".join(f"a,{n}\n" for n in range(first, first + 5000)).encode())
            run = self.read("follow:in.log", "--output out.jsonl --checkpoint state --checkpoint-every 1ms")
            run.wait_until(
                lambda run=run, n=first: run.output.exists() and f'"n":{n},' in run.output.read_text()
            )
            run.kill()
        run = self.read("follow:in.log", CHECKPOINTS)
        self.append(f"a,{LAST}\n".encode())
        run.wait_for(LAST)
        self.assertEqual(run.numbers(), [*range(5000 * KILLS), LAST])

    def test_a_folder_is_refused(self):
        self.assertIn("cannot read follow:.: Is a directory", self.read("follow:.").end(1))


if __name__ == "__main__":
    unittest.main()
