#include "placement/reference.hpp"
#include "support/expect_error.hpp"

#include <haloport/route.hpp>

#include <filesystem>
#include <vector>

namespace haloport::test {
namespace {

std::vector<int> nodes_of_ranks(const Machine& machine) {
  std::vector<int> nodes(static_cast<std::size_t>(machine.slots()));
  for (int rank = 0; int& node : nodes) node = machine.place(rank++).node;
  return nodes;
}

// "a:2 b:1".
std::string hosts_of(const Machine& machine) {
  std::string text;
  for (int node = 0; node < machine.nodes(); ++node)
    text += (node > 0 ? " " : "") + machine.host(node) + ":" + std::to_string(machine.slots(node));
  return text;
}

Machine host_file(const std::string& text, int default_slots = 0) {
  return Machine::from_host_file(TextFile(text).path(), default_slots);
}

Machine under_switches(const char* hosts, const std::string& conf) {
  return Machine::from_node_list(hosts, "1").with_switches(TextFile(conf).path());
}

// As a web page and an editor on Windows might leave it. A blank line would end a continued one.
std::string untidy(const std::string& text) {
  std::string out = "\xef\xbb\xbf# a comment\r\n\r\n";
  for (const char c : text) {
    const char* const line_end = out.ends_with('\\') ? " # more\r\n  " : " # more\r\n\t\r\n  ";
    out += c == '\n' ? line_end : c == ' ' ? "\xc2\xa0 \t" : std::string(1, c);
  }
  return out;
}

TEST(Machine, RanksFillItsNodesInOrder) {
  EXPECT_EQ(nodes_of_ranks(Machine::parse("cluster:2x3")), (std::vector{0, 0, 0, 1, 1, 1}));
  EXPECT_EQ(nodes_of_ranks(Machine::parse("Cluster: 2X1 + 1x3")), (std::vector{0, 1, 2, 2, 2}));
  EXPECT_EQ(nodes_of_ranks(Machine::parse("torus:2x2/2")), (std::vector{0, 0, 1, 1, 2, 2, 3, 3}));
  EXPECT_EQ(nodes_of_ranks(Machine::parse("mesh:3")), (std::vector{0, 1, 2}));
}

TEST(Machine, RefusesSpecsThatMakeNoSense) {
  for (const char* spec :
       {"", "cluster:", "cluster:4", "cluster:0x4", "cluster:2x-1", "cluster:2x3+", "ring:4", "torus:2x2/2/2",
        "torus:", "torus:2x2x2x2x2x2x2x2x2", "cluster:99999999x99999999", "mesh:99999x99999x99999x99999",
        "cluster:4096x4097"}) {
    EXPECT_REFUSED(Machine::parse(spec, "the spec"), "the spec", spec);
  }
}

TEST(Machine, WrapsAxisByAxis) {
  const Machine machine = Machine::parse("torus:5x4m/2");
  EXPECT_EQ(machine.distance(machine.node_at({0, 0}), machine.node_at({4, 3})), 1 + 3);
  EXPECT_EQ(machine.coords(7), (Index{1, 3}));
  EXPECT_EQ(machine.node_at({5, 0}), -1);
  EXPECT_EQ(machine.rank_at({7, 1}), 15);
  EXPECT_EQ(machine.rank_at({7, 2}), no_rank);
  EXPECT_REFUSED(machine.place(40), "40");
  EXPECT_REFUSED(machine.slots(20), "no node 20");
}

TEST(Machine, ExpandsSlurmsHostLists) {
  const auto hosts = [](const char* list) { return hosts_of(Machine::from_node_list(list, "1")); };
  EXPECT_EQ(hosts("n[08-11]"), "n08:1 n09:1 n10:1 n11:1");
  EXPECT_EQ(hosts("n[8-011]"), "n8:1 n9:1 n10:1 n11:1");
  EXPECT_EQ(hosts("b04-[09-10]"), "b04-09:1 b04-10:1");
  EXPECT_EQ(hosts("a,b[001,003],c"), "a:1 b001:1 b003:1 c:1");
  EXPECT_EQ(hosts("n[3,1,1-2]"), "n3:1 n1:2 n2:1");
  EXPECT_EQ(hosts("r[0-1]n[1-2]"), "r0n1:1 r0n2:1 r1n1:1 r1n2:1");
  EXPECT_EQ(hosts(" n[1-2]-ib, m\r\n"), "n1-ib:1 n2-ib:1 m:1");
  for (const char* list : {"n[3-1]", "n[]", "n[a-c]", "n[1-2", "n1]", "n[1-9999999999]", "a[1-9999]b[1-9999]",
                           "n[0-9223372036854775807]", ","})
    EXPECT_REFUSED(hosts(list), list);

  EXPECT_EQ(hosts_of(Machine::from_node_list("n[1-4]", "2(x3),1")), "n1:2 n2:2 n3:2 n4:1");
  EXPECT_REFUSED(Machine::from_node_list("n1\u00a0n2", "2"), "no blank");
  EXPECT_REFUSED(Machine::from_node_list("n[1-4]", "2(x3)"), "4 hosts", "are for 3");
  for (const char* counts : {"", "0", "2(3)", "2(x3", "2(x9999999999)", "2,,2"})
    EXPECT_REFUSED(Machine::from_node_list("n1", counts), "tasks per node");
}

TEST(Machine, ReadsHostFilesOfEveryLauncher) {
  for (const char* text : {"b slots=2\na slots = 3 max_slots=8\n", "b:2\na : 3", "b\na\na\nb\na",
                           "b max_slots=2\na:1\na SLOTS=2", "b:2\ra:3\r"}) {
    EXPECT_EQ(hosts_of(host_file(text)), "b:2 a:3") << text;
    EXPECT_EQ(hosts_of(host_file(untidy(text))), "b:2 a:3") << text;
    EXPECT_EQ(host_file(text).doubt(), "");
  }
  for (const char* line : {"b slots=two", "b slots=-1", "b 4", "b,4", "b;4", "slots=4", "b:2 slots=2",
                           "b:", "b cores=2", "b slots=4 max_slots=2", "b slots=1 slots=2"})
    EXPECT_REFUSED(host_file(std::string("a\n\n") + line), "haloport-", "line 3");
  EXPECT_REFUSED(host_file("# nothing\n"), "no host");
  EXPECT_REFUSED(host_file(std::string("a\0\n\0", 4)), "UTF-16");
  EXPECT_REFUSED(host_file("a:16777216\nb:1"), "line 2", "limit of 16777216 ranks");
  EXPECT_REFUSED(Machine::from_host_file("no such file"), "no such file", "No such");
  EXPECT_REFUSED(Machine::from_host_file(testing::TempDir()), "directory");
}

TEST(Machine, ReadsOpenMpisOtherSpellings) {
  for (const char* text : {"b cpu=2\n//c slots=4\na count=3 // two\n", "b slots_max=2\na cpu-max=3",
                           "b max_count=2\na max-cpu=3", "/* c\nd # */ b slots=2 /* e */\n# /*\na slots=3",
                           "me@b slots=2\nyou@a\na user_name=x\na port=22", "^c\nb slots=2\nc\na slots=3"}) {
    EXPECT_EQ(hosts_of(host_file(text)), "b:2 a:3") << text;
    EXPECT_EQ(hosts_of(host_file(untidy(text))), "b:2 a:3") << text;
    EXPECT_EQ(host_file(text).doubt(), "");
  }
  EXPECT_REFUSED(host_file("/*\n\n*/\nb cpu=2 count=2"), "line 4", "two counts");
  EXPECT_REFUSED(host_file("a\n/* b"), "no */");
  EXPECT_REFUSED(host_file("a\n^a"), "no host");
  EXPECT_REFUSED(host_file("a\na.site"), "\"a.site\"", "one host");
}

TEST(Machine, ReadsSlurmsHostFilesAndFollowsTheirOrder) {
  for (const char* text : {"b*2\na*3", "b,b,a\na, a,", "b*2,a,a*2"}) {
    EXPECT_EQ(hosts_of(host_file(untidy(text), 8)), "b:2 a:3") << text;
    EXPECT_EQ(nodes_of_ranks(host_file(text)), (std::vector{0, 0, 1, 1, 1})) << text;
  }
  EXPECT_EQ(host_file("a,b").doubt(), "");
  EXPECT_EQ(nodes_of_ranks(host_file("a,b*2,a")), (std::vector{0, 1, 1, 0}));
  EXPECT_EQ(nodes_of_ranks(host_file("n[1,3]*2")), (std::vector{0, 1, 0, 1}));
  EXPECT_EQ(nodes_of_ranks(host_file("a:1\nb\na:2", 2)), (std::vector{0, 1, 1, 0, 0}));
  EXPECT_EQ(nodes_of_ranks(host_file("a slots=1\nb slots=1\na slots=1")), (std::vector{0, 0, 1}));
  for (const char* line : {"b*0", "b*", "b*2*2", "4*b", "*4", "b*2 slots=2", "b,c slots=2", "b:2,c:2"})
    EXPECT_REFUSED(host_file(std::string("a\n") + line), "line 2");
}

TEST(Machine, TakesOnlyNamesThatAHostCanHave) {
  EXPECT_EQ(hosts_of(Machine::from_node_list("10.0.0.7 3com N_1-a.site", "1")),
            "10.0.0.7:1 3com:1 N_1-a.site:1");
  EXPECT_REFUSED(Machine::from_node_list("hostA 4 hostB 4", "4"), "\"4\"", "LSF");
  EXPECT_REFUSED(Machine::from_node_list("hostA 4 hostB 4", "4,4"), "\"4\"", "LSF");
  for (const char* name :
       {"4*a:4*b", "a/0+a/1", "a:4", "a*4", "./hosts", "-a", "\"a\"", "$HOSTS", "4.0", "n\u00e9"})
    EXPECT_REFUSED(Machine::from_node_list(name, "1"), "host");
  for (const char* line : {"+n0", "+e:2", "b/0", "fe80::1", "b:2:eth0", "\"b\"", "4", "b@c@d", "---", "b|4"})
    EXPECT_REFUSED(host_file(std::string("a\n") + line), "line 2");
}

TEST(Machine, RefusesAHugeFileUnread) {
  const TextFile file("a\n");
  ASSERT_EQ(truncate(file.path().c_str(), off_t{1} << 30), 0);
  EXPECT_REFUSED(Machine::from_host_file(file.path()), "limit of 256 MiB");
}

TEST(Machine, AsksForTheCountOfAHostNamedOnce) {
  EXPECT_REFUSED((Placement(host_file("a\na\nb\n"), {.ranks = {2, 2}})), "\"b\"", "Hydra", "Open MPI",
                 "slots=");
  EXPECT_EQ(hosts_of(host_file("a\na\nb\n", 8)), "a:2 b:8");
}

TEST(Machine, CutsItsTreeFromTheSitesSwitches) {
  const std::string conf =
      "SwitchName=top Switches=s[0-1] LinkSpeed=9\nswitchname=spare SWITCHES=s0,s1,s3\n"
      "SwitchName=everyone Nodes=n[1-99]\nSwitchName=s0 Nodes=n[1-2],\\\nn3\n"
      "SwitchName = s1 \\\n Nodes=n[4-6]\nSwitchName=s3 Nodes=m1\nSwitchName=island Nodes=n[7-8]";
  for (const std::string& text : {conf, untidy(conf)}) {
    const Machine machine = under_switches("n[1,3,4].site,n7", text);
    EXPECT_EQ(machine.switches(0), (std::vector<std::string>{"s0", "top"}));
    EXPECT_EQ(machine.switches(3), std::vector<std::string>{"island"});
    EXPECT_EQ((std::vector{machine.distance(0, 1), machine.distance(0, 2), machine.distance(0, 3)}),
              (std::vector{1, 3, 4}));
    EXPECT_TRUE(machine.pset(0) == machine.pset(1) && machine.pset(0) != machine.pset(2));
  }
  const Machine blocks = under_switches(
      "n[1,2,3,5]",
      "BlockName=a Nodes=n[1-2]\nBlockName=b Nodes=n[3-4]\nBlockName=c Nodes=n[5-6]\nBlockSizes=2,4");
  EXPECT_EQ((std::vector{blocks.distance(0, 1), blocks.distance(0, 2), blocks.distance(0, 3)}),
            (std::vector{1, 3, 5}));

  EXPECT_REFUSED(under_switches("n[1-2]", "SwitchName=s Nodes=n1"), "\"n2\"", "no switch");
  for (const char* line : {"SwitchName=t Switches=u", "SwitchName=t Switches=t", "SwitchName=s Nodes=n2",
                           "Nodes=n2", "SwitchName=t Node=n2", "SwitchName=t Nodes=n[2-", "BlockSizes=4,6"})
    EXPECT_REFUSED(under_switches("n1", std::string("SwitchName=s Nodes=n1\n") + line), "line 2");
}

TEST(Machine, ReadsWhatScontrolPrints) {
  EXPECT_EQ(
      under_switches(
          "n[1,3,5]",
          "SwitchName=top Level=2 LinkSpeed=1 Nodes=n[1-6] Switches=mid,c\n"
          "SwitchName=a Level=0 LinkSpeed=1 Nodes=n[1-2] \nSwitchName=b Level=0 LinkSpeed=1 Nodes=n[3-4]\n"
          "SwitchName=mid Level=1 LinkSpeed=1 Nodes=n[1-4] Switches=a,b\nSwitchName=c Level=0 LinkSpeed=1 "
          "Nodes=n[5-6]\n")
          .switches(1),
      (std::vector<std::string>{"b", "mid", "top"}));
  const Machine blocks =
      under_switches("n[1,3,5]",
                     "BlockName=b1 BlockIndex=0 Nodes=n[1-2] BlockSize=2\nBlockName=b2 BlockIndex=1 "
                     "Nodes=n[3-4] BlockSize=2\n"
                     "BlockName=b3 BlockIndex=2 Nodes=n[5-6] BlockSize=2\nAggregatedBlock=b[1-4] "
                     "BlockIndex=5 Nodes=n[1-8] BlockSize=8\n"
                     "AggregatedBlock=b[1-2] BlockIndex=3 Nodes=n[1-4] BlockSize=4\nAggregatedBlock=b[3-4] "
                     "BlockIndex=4 Nodes=n[5-8] BlockSize=4\n");
  EXPECT_EQ(blocks.switches(1), (std::vector<std::string>{"b2", "blocks-of-4-0", "blocks-of-8-0"}));
  EXPECT_EQ(blocks.switches(2), (std::vector<std::string>{"b3", "blocks-of-4-1", "blocks-of-8-0"}));
}

TEST(Machine, ReadsTopologyConfAsSlurmDoes) {
  const TextFile leaves("SwitchName=a\\\n  Nodes=n1\\\n  ,n2\nSwitchName=b Nodes=\"n3 n4\"\n");
  const std::string name = std::filesystem::path(leaves.path()).filename();
  for (const std::string& path : {leaves.path(), name}) {
    const std::string conf =
        "SwitchName=c Nodes=\nSwitchName=d Nodes= LinkSpeed=1\nSwitchName=e Nodes=\"\"\ninclude " + path +
        "\nSwitchName=top Switches=a,b,c,d,e";
    for (const std::string& text : {conf, untidy(conf)}) {
      const Machine machine = under_switches("n[2,4]", text);
      EXPECT_EQ(machine.switches(0), (std::vector<std::string>{"a", "top"}));
      EXPECT_EQ(machine.switches(1), (std::vector<std::string>{"b", "top"}));
    }
  }
  EXPECT_REFUSED(under_switches("n1", "\nInclude nowhere"), "line 2", "nowhere");
  EXPECT_REFUSED(under_switches("n1", "SwitchName=b\nInclude " + name), name, "line 4", "already");
  EXPECT_REFUSED(under_switches("n1", "SwitchName=a\\#1\n Nodes=n1"), "line 1", "not a name");
  std::ofstream(leaves.path()) << "Include " << name;
  EXPECT_REFUSED(under_switches("n1", "Include " + name), "loop");
}

TEST(Machine, LaunchesATorusInAnOrderOrByAMapFile) {
  const Machine torus = Machine::parse("torus:2x1x2/2");
  EXPECT_EQ(nodes_of_ranks(torus.with_launch_order("XYZT")), (std::vector{0, 2, 1, 3, 0, 2, 1, 3}));
  EXPECT_EQ(nodes_of_ranks(torus.with_launch_order("txyz")), (std::vector{0, 0, 2, 2, 1, 1, 3, 3}));
  EXPECT_REFUSED(torus.with_launch_order("XYZ"), "XYZT");

  const auto mapped = [&](const std::string& text) { return torus.with_map_file(TextFile(text).path()); };
  const Machine machine = mapped(untidy("1 0 1 1\n0 0 1 0"));
  EXPECT_EQ(nodes_of_ranks(machine), (std::vector{3, 1, 0, 0, 1, 2, 2, 3}));
  EXPECT_EQ(machine.rank_at({3, 1}), 0);
  for (const char* line : {"0 0 0 0", "0 0 1", "2 0 0 0", "0 0 0 2", "0 0 x 0"})
    EXPECT_REFUSED(mapped(std::string("0 0 0 0\n") + line), "line 2");
}

TEST(Machine, ASubsetKeepsNodesAndDomains) {
  const Machine part = machine_file("nodes 3 slots=4 numa=2,2").subset(std::vector{11, 0, 3, 2});
  EXPECT_EQ(nodes_of_ranks(part), (std::vector{2, 0, 0, 0}));
  EXPECT_EQ(part.place(2), (Place{0, 2}));
  EXPECT_EQ(part.numa_domains(0), (std::vector{1, 2}));
  EXPECT_EQ(part.slots(1), 0);
  EXPECT_REFUSED(part.subset(std::vector{1, 1}), "twice");
}

TEST(Machine, ReadsBackItsOwnFile) {
  for (const std::string lines :
       {"nodes 2 slots=4\nnodes 1 slots=6 packages=2,4 numa=2,2,2\nlaunch 13 0-12\n",
        "torus 4x2m pset=2x2\nnodes 8 slots=1\n",
        "switch top\nswitch a parent=top\nswitch b\nnode <n&1> slots=2 switch=a\nnode \"m\" slots=1 "
        "switch=b\n"}) {
    EXPECT_EQ(machine_file(lines).file_text(), "haloport-machine 1\n" + lines);
    EXPECT_EQ(Machine::parse(TextFile(untidy("haloport-machine 1\n" + lines)).path()).file_text(),
              "haloport-machine 1\n" + lines);
  }
  const Machine torus = machine_file("mesh 4x2 pset=2x2\nnode n[1-8] slots=1\norder XYT");
  EXPECT_EQ(nodes_of_ranks(torus), (std::vector{0, 2, 4, 6, 1, 3, 5, 7}));
  EXPECT_EQ((std::vector{torus.pset(0), torus.pset(3), torus.pset(4)}), (std::vector{0, 0, 1}));
}

TEST(Machine, AContinuedLineOfItsOwnFileLosesItsIndent) {
  for (const char* const lines :
       {"node n[01-\\\n    02] slots=4\n", "node n[01-02] \\# two nodes\n  slots=4\n"})
    EXPECT_EQ(machine_file(lines).file_text(), "haloport-machine 1\nnode n01 slots=4\nnode n02 slots=4\n");
}

TEST(Machine, RefusesAFaultyFile) {
  EXPECT_REFUSED(Machine::parse(TextFile("haloport-machine 2\nnodes 1 slots=1").path()), "line 1",
                 "version \"2\"");
  EXPECT_REFUSED(Machine::parse(TextFile("n1 slots=4").path()), "line 1", "--hostfile");
  EXPECT_REFUSED(machine_file("torus 2x2\nnodes 3 slots=1"), "4 nodes", "3 are listed");
  EXPECT_REFUSED(machine_file(""), "no node");
  for (const char* line : {"node a slots=1", "nodes 1 slots=1", "node b", "node b slots=4 numa=2,3",
                           "node b slots=1 switch=s", "node b slots=1 gpus=2", "launch 0 0", "launch 2",
                           "order XYZT", "rack 7", "switch s parent=s", "torus 2 pset=3"})
    EXPECT_REFUSED(machine_file(std::string("node a slots=2\n") + line), "line 3");
}

}  // namespace
}  // namespace haloport::test
