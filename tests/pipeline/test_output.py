def test_a_result_is_printed_where_the_locale_lacks_its_letters(cli, town_files, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert r"Knur\xf3w" in cli("ingest", town_files[0], "--dataset", "town", "--plan", "Knurów").stdout
