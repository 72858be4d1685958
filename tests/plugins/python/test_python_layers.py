"""The lifter's modules import each other in one direction only."""

import graphlib

import grimp


def test_there_is_no_import_circle():
    graph = grimp.build_graph("mathema_python", cache_dir=None)  # which sees lazy imports too
    imports = {each: graph.find_modules_directly_imported_by(each) for each in graph.modules}
    order = list(graphlib.TopologicalSorter(imports).static_order())  # a circle raises
    assert order.index("mathema_python.machine") < order.index("mathema_python.calls")
