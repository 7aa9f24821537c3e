"""`haloport plan` and `haloport machine`, as a user runs them. Usage: command_test.py HALOPORT [TEST...]"""

import json
import os
import pathlib
import shlex
import subprocess
import sys
import tempfile
import unittest
from xml.etree import ElementTree

COMMAND = sys.argv.pop(1)
SVG = "{http://www.w3.org/2000/svg}"


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith(("SLURM_", "HALOPORT_"))}

    def start(self, words):
        return subprocess.run(
            words, cwd=self.folder, env=self.environment, capture_output=True, text=True, timeout=120
        )

    def output(self, line):
        result = self.start([COMMAND, *shlex.split(line)])
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def refused(self, line, cause):
        result = self.start([COMMAND, *shlex.split(line)])
        self.assertGreater(result.returncode, 0, line)
        self.assertIn(cause, result.stderr)
        self.assertEqual(result.stdout, "")


class Plan(CommandTest):
    def test_json_has_the_node_of_every_rank(self):
        plan = json.loads(self.output("plan --ranks 6x4 --machine cluster:4x6 --json"))
        nodes = plan["node_of_rank"]
        self.assertEqual(sorted(nodes), [rank // 6 for rank in range(24)])
        links = [(r, r + 4) for r in range(20)] + [(r, r + 1) for r in range(24) if r % 4 < 3]
        self.assertEqual(plan["chosen"]["cost"], sum(nodes[a] != nodes[b] for a, b in links))
        self.assertEqual(plan["default"]["cost"], sum(a // 6 != b // 6 for a, b in links))
        self.assertEqual((plan["chosen"]["cost"], plan["lower_bound"]), (10, 10))

    def test_text_shows_costs_side_by_side_and_the_order(self):
        text = self.output("plan --ranks 6x4 --machine cluster:4x6")
        self.assertRegex(text, r"\ncost +14 +10 +10\n")
        self.assertRegex(text, "last axis fastest.*assumed")

    def test_options_describe_the_grid(self):
        def plan(options):
            return json.loads(
                self.output(f"plan --json --effort 0 {options} --nodelist n[1-3] --tasks-per-node '4(x2),2'")
            )

        self.assertEqual(plan("--ranks 5X2 --periodic")["periodic"], [True, True])
        self.assertEqual(plan("--periodic 0,1 --ranks 5,2")["periodic"], [False, True])
        self.assertEqual(plan("--cells 1000x10")["ranks"], [10, 1])
        self.assertEqual(plan("--cells 64x64 --divide --leave-out --ranks 0x4")["ranks"], [2, 4])
        self.assertEqual(plan("--cells 1000x10 -n 6")["node_of_rank"], [0, 0, 0, 0, 1, 1])
        self.assertEqual(plan("--ranks 2x4 --order first-fastest")["default"]["cost"], 2)
        self.assertEqual(plan("--ranks 3x3")["hosts"], ["n1", "n2", "n3"])

    def test_bad_options_are_named(self):
        for options, cause in [
            ("", "--ranks"),
            ("--ranks 4x", "--ranks"),
            ("--cells 1,024x8", "--cells"),
            ("--cells 1,024", "--cells"),
            ("--ranks 4x-1", "--ranks"),
            ("--ranks 3x3", "needs 9"),
            ("--ranks 2x2 --periodic 1,2", "--periodic"),
            ("--ranks 2x2 --order c", "--order"),
            ("--ranks 2x2 --rankfile f", "--order"),
            ("--cells 8x8 -n 9", "--np"),
            ("--cells 8x8 --ranks 4", "each axis of --cells"),
            ("--ranks 2x2 --hostfile f", "excludes"),
        ]:
            self.refused(f"plan --machine cluster:2x4 {options}", cause)
        self.refused("plan --ranks 2x2 --machine ''", "--machine")

    def test_cray_order_lists_the_slots_whatever_the_launch_order(self):
        (self.folder / "m").write_text(
            "haloport-machine 1\nnodes 3 slots=4\nlaunch 0 4 8 1 5 9 2 6 10 3 7 11\n"
        )
        text = self.output("plan --machine m --ranks 8 --order last-fastest --rank-order o")
        ranks = [int(word) for word in (self.folder / "o").read_text().split(",")]
        self.assertEqual(sorted([sorted(ranks[:4]), sorted(ranks[4:])]), [[0, 1, 2, 3], [4, 5, 6, 7]])
        self.assertIn("--nodes=2 --ntasks-per-node=4", text)
        self.assertIn("8 of the 12 slots", text)

    def test_cores_for_a_rank_come_from_slurm(self):
        self.environment.update(SLURM_CPUS_PER_TASK="4", SLURM_THREADS_PER_CORE="1")
        text = self.output("plan --nodelist a --tasks-per-node 2 --ranks 2 --order last-fastest --rankfile f")
        self.assertEqual((self.folder / "f").read_text(), "rank 0=a slot=0-3\nrank 1=a slot=4-7\n")
        self.assertIn("needs 8 cores", text)
        self.environment["SLURM_CPUS_PER_TASK"] = "4(x2)"
        self.refused("plan --machine cluster:1x2 --ranks 2", "SLURM_CPUS_PER_TASK")

    def test_slurm_counts_threads(self):
        self.environment["HWLOC_SYNTHETIC"] = "package:2 core:4 pu:2"
        if json.loads(self.output("machine --json"))["nodes"][0]["packages"] != [4, 4]:
            self.skipTest("it needs hwloc")
        for variables, options, cores, cpus in [
            ({"SLURM_CPUS_PER_TASK": "2"}, "", "1", 2),
            ({"SLURM_CPUS_PER_TASK": "3"}, "", "2-3", 3),
            ({"SLURM_CPUS_PER_TASK": "2"}, "--cpus-per-task 2", "2-3", 4),
            ({"SLURM_CPUS_PER_TASK": "2", "SLURM_HINT": "nomultithread"}, "", "2-3", 2),
        ]:
            self.environment.update(variables)
            text = self.output(
                "plan --nodelist a --tasks-per-node 2 --ranks 2 --order last-fastest --rankfile f "
                f"--host-per-rank h {options}"
            )
            self.assertEqual((self.folder / "f").read_text().splitlines()[1], f"rank 1=a slot={cores}")
            self.assertIn(f"srun --ntasks=2 --cpus-per-task={cpus} ", text)
        del self.environment["SLURM_HINT"]
        self.assertEqual(json.loads(self.output("machine --json"))["slots"], 8)

    def test_hosts_and_paths_stay_text(self):
        hosts = ["</text><b>&amp;", "\"$(a)'", "n\u00e9"]
        lines = "".join(f"node {host} slots=2\n" for host in hosts)
        (self.folder / "m").write_bytes(f"haloport-machine 1\n{lines}".encode() + b"node n\xff slots=2\n")
        plan = json.loads(
            self.output(
                'plan --ranks 4x2 --machine m --json --svg p.svg --order row-major --rankfile "it\'s $x"'
            )
        )
        self.assertEqual(plan["hosts"], hosts + ["n\ufffd"])
        self.assertEqual(
            shlex.split(plan["launch"][0]), ["mpirun", "-np", "8", "--rankfile", "it's $x", "./program"]
        )
        titles = ElementTree.parse(self.folder / "p.svg").iter(SVG + "title")
        self.assertEqual({title.text for title in titles}, set(plan["hosts"]))

    def test_picture_has_a_square_per_rank_and_a_stroke_per_link_between_nodes(self):
        for ranks in ["48", "8x6", "4x4x3", "2x3x4x2", "2x1x2x2x2x3"]:
            plan = json.loads(
                self.output(f"plan --ranks {ranks} --machine cluster:8x6 --effort 0 --json --svg p.svg")
            )
            panels = list(ElementTree.parse(self.folder / "p.svg").iter(SVG + "g"))
            for panel, name in zip(panels, ["default", "chosen"], strict=True):
                drawn = "".join(path.get("d") for path in panel.iter(SVG + "path"))
                self.assertEqual(drawn.count("z"), 48)
                if ranks == "8x6":
                    self.assertEqual(drawn.count("l"), plan[name]["cost"])
        self.output("plan --ranks 300x200 --machine cluster:600x100 --svg p.svg")
        self.assertIn("of 60000 ranks", (self.folder / "p.svg").read_text())

    def test_a_failure_writes_and_clobbers_nothing(self):
        (self.folder / "hosts").write_text("a:2\nb:2\n")
        (self.folder / "old").write_text("kept")
        plan = "plan --ranks 2x2 --hostfile hosts --order row-major --rankfile old "
        for options, cause in [
            ("--svg no/p.svg", "no/p.svg"),
            ("--svg .", "folder"),
            ("--svg ./old", "two outputs"),
            ("--host-per-rank hosts", "also an input"),
            ("--mapfile map", "torus"),
        ]:
            self.refused(plan + options, cause)
            self.assertEqual(
                {f.name: f.read_text() for f in self.folder.iterdir()}, {"hosts": "a:2\nb:2\n", "old": "kept"}
            )

    def test_a_map_file_launches_what_was_planned(self):
        grid = "plan --ranks 8x8 --periodic --machine torus:4x4x4 --json "
        plan = json.loads(self.output(grid + "--order row-major --mapfile map"))
        again = json.loads(self.output(grid + "--launch-map map"))
        self.assertEqual(again["default"], plan["chosen"])

    def test_crays_order_fills_the_first_slots(self):
        self.output("plan --ranks 2x2 --machine cluster:1x2+1x4 --order row-major --rank-order order")
        self.assertEqual(sorted((self.folder / "order").read_text().strip().split(",")), list("0123"))


class Mask(CommandTest):
    ROWS = ("00000000", "00000000", "00000000", "00000000", "00000000", "00100000")

    def planned(self, text, options="--tripolar F"):
        (self.folder / "mask").write_bytes(text.encode())
        return json.loads(self.output(f"plan --mask mask --block 2x3 --json {options}"))

    def test_keeps_the_blocks_near_the_sea(self):
        plan = self.planned("\n".join(self.ROWS), "--tripolar f -n 2 --svg blocks.svg")
        self.assertEqual(sorted(block["start"] for block in plan["blocks"]), [[i, 3] for i in (0, 2, 4, 6)])
        self.assertEqual(
            [plan[key] for key in ("left_out", "imbalance_of_cells", "imbalance_of_sea")], [4, 1, 2]
        )
        self.assertEqual(len(ElementTree.parse(self.folder / "blocks.svg").findall(f".//{SVG}title")), 4)
        self.assertIn("6 ranks, where each has one block", self.output("plan --mask mask --block 2x3"))

    def test_reads_a_mask_as_programs_save_it(self):
        clean = self.planned("\n".join(self.ROWS))
        for land, sea, between, end in (
            ("0.0e+00", "3.5e+01", "  ", "\n\n"),
            ("0", "1", ", ", ",\r\n"),
            ("0,0", '"0,5"', ";", "\r"),
            ("0", "12", "\t", " # row\n"),
        ):
            rows = (between.join(sea if digit == "1" else land for digit in row) + end for row in self.ROWS)
            self.assertEqual(self.planned("\ufeff" + "".join(rows)), clean)

    def test_refuses_what_is_no_mask(self):
        for text, cause in (
            ("0 1\n1", "line 2: the row has 1 cell"),
            ("0,,1", "give 0 for land"),
            ("-20 30", '"-20"'),
            ("#depths\n1,1\n#N/A,1\n", 'line 3: there is "#N/A"'),
            ("0 0", "no sea"),
            ("", "no row"),
        ):
            (self.folder / "mask").write_text(text)
            self.refused("plan --mask mask --block 1x1", cause)
        self.refused("plan --mask mask --block 1x1 --cells 4x4", "excludes")


class Machine(CommandTest):
    def test_a_saved_machine_reads_back(self):
        (self.folder / "conf").write_text("SwitchName=a Nodes=n[1-2]\nSwitchName=b Nodes=n3\n")
        text = self.output("machine --nodelist n[1-3] --tasks-per-node 4 --topology conf --save saved")
        self.assertIn("n1 to n2 (2 nodes): 4 slots, under a\n", text)
        self.assertEqual(self.output("machine --machine saved"), text)

    def test_detection_prefers_the_setting_then_slurm(self):
        def detected():
            return [
                (node["host"], node["slots"]) for node in json.loads(self.output("machine --json"))["nodes"]
            ]

        self.assertEqual([host for host, _ in detected()], [os.uname().nodename])
        self.environment.update(SLURM_JOB_NODELIST="n[1-2]", SLURM_TASKS_PER_NODE="3,2")
        self.assertEqual(detected(), [("n1", 3), ("n2", 2)])
        self.environment.update(HALOPORT_MACHINE="cluster:1x7")
        self.assertEqual(detected(), [("", 7)])


class Launch(CommandTest):
    """Open MPI follows the rank file. An agent in place of ssh starts every daemon on this computer."""

    HOSTS = ["127.0.0.2", "127.0.0.3", "127.0.0.4"]
    AGENT = '#!/bin/sh\nexport TEST_HOST=$1 TMPDIR=$PWD/$1\nmkdir -p "$TMPDIR"\nshift\nexec sh -c "$*"\n'
    PROGRAM = (
        '#!/bin/sh\necho "$OMPI_COMM_WORLD_RANK $TEST_HOST $(grep Cpus_allowed_list /proc/self/status)"\n'
    )

    def setUp(self):
        super().setUp()
        self.cores = json.loads(self.output("machine --json"))["slots"]
        if self.cores < 2:
            self.skipTest("it needs two cores to bind ranks to")
        for name, text in [("agent", self.AGENT), ("program", self.PROGRAM)]:
            (self.folder / name).write_text(text)
            (self.folder / name).chmod(0o755)
        self.environment.update(
            OMPI_ALLOW_RUN_AS_ROOT="1",
            OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
            OMPI_MCA_plm="rsh",
            OMPI_MCA_plm_rsh_agent=str(self.folder / "agent"),
            OMPI_MCA_plm_rsh_no_tree_spawn="1",
            PRTE_MCA_plm="ssh",
            PRTE_MCA_plm_ssh_agent=str(self.folder / "agent"),
            PRTE_MCA_plm_ssh_no_tree_spawn="1",
            OMPI_MCA_oob_tcp_if_include="lo",
            OMPI_MCA_if_base_do_not_resolve="1",
        )

    def launch(self, options):
        """The plan, and the host and the processors that each rank finds itself on."""
        plan = json.loads(self.output(f"plan --json --rankfile ranks {options}"))
        launcher = os.environ["TEST_MPIRUN"]
        line = plan["launch"][0 if ") 4." in self.start([launcher, "--version"]).stdout else 1]
        result = self.start([launcher, *shlex.split(line, comments=True)[1:]])
        self.assertEqual(result.returncode, 0, result.stderr)
        rows = sorted(line.split() for line in result.stdout.splitlines())
        return plan, [row[1] for row in rows], [row[-1] for row in rows]

    def test_ranks_start_on_their_hosts_and_cores(self):
        (self.folder / "hosts").write_text("".join(f"{host} slots=2\n" for host in self.HOSTS))
        # The first axis has the large faces, so the launch order is a poor placement.
        grid = "--cells 4x300 --ranks 2x3 --order last-fastest"
        # Without host names the rank file needs an allocation.
        slurm = {"SLURM_JOBID": "1", "SLURM_NODELIST": ",".join(self.HOSTS), "SLURM_TASKS_PER_NODE": "2(x3)"}
        for machine, variables in [("--hostfile hosts", {}), ("--machine cluster:3x2", slurm)]:
            self.environment.update(variables)
            plan, hosts, processors = self.launch(f"{grid} {machine}")
            self.assertEqual(hosts, [self.HOSTS[node] for node in plan["node_of_rank"]])
            self.assertEqual(hosts[:3], hosts[3:])
            bound = sorted(set(zip(plan["slot_of_rank"], processors, strict=True)))
            self.assertEqual([slot for slot, _ in bound], [0, 1])
            self.assertNotEqual(bound[0][1], bound[1][1])

    def test_a_threaded_rank_gets_all_its_cores(self):
        (self.folder / "hosts").write_text("".join(f"{host} slots=1\n" for host in self.HOSTS))
        _, hosts, processors = self.launch(
            "--ranks 3 --order last-fastest --hostfile hosts --cpus-per-task 2"
        )
        self.assertEqual(hosts, self.HOSTS)
        for listed in processors:
            self.assertRegex(listed, "[-,]")


if __name__ == "__main__":
    unittest.main()
