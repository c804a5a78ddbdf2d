import mexlab
import networkx as nx
import pytest


def test_tables_go_over_lists_and_networkx_graphs():
    assert mexlab.table("chomp", over=[[2, 1], (2, 2), []])["outcome"].to_list() == ["P", "N", "P"]
    assert mexlab.table("lctr", 8, over="partitions", only="p", where="size == 8").height == 11
    paths = mexlab.table("node-kayles", over=(nx.path_graph(n) for n in range(20)))
    assert paths["grundy"].equals(mexlab.sequence("0.137", 19)["grundy"])
    assert mexlab.table("node-kayles", over=[nx.grid_2d_graph(3, 5), nx.petersen_graph()])[
        "grundy"
    ].to_list() == [3, 1]
    assert mexlab.solve("chomp:[4,4]").winning_moves[0].to == [[4, 3]]
    assert mexlab.solve({"chomp": [4, 4, 2]}).grundy == mexlab.solve("chomp:[4,4,2]").grundy


@pytest.mark.parametrize(
    "over", [[nx.DiGraph([(0, 1)])], [nx.MultiGraph([(0, 1)])], nx.path_graph(3), [{1, 2}], [3]]
)
def test_what_is_no_position_is_refused(over):
    with pytest.raises(ValueError, match="graph"):
        mexlab.table("node-kayles", over=over)
