from benchmarks import figures


def test_each_table_of_the_page_is_rewritten_in_place():
    page = figures.PAGE.read_text("utf-8")
    for name in [*figures.TABLES, *figures.TABLES]:
        page = figures.replaced(page, name, f"| {name} |")
    assert all(f"<!-- {name} -->\n| {name} |\n<!-- end -->" in page for name in figures.TABLES)
    assert page.count("## ") == figures.PAGE.read_text("utf-8").count("## ")
