import pytest

from scene_describer import InputError
from scene_describer.perception.vocabulary import SHIPPED_NAMES, read_categories

TEXT = SHIPPED_NAMES.read_text()


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        TEXT.replace(",", ";"),
        TEXT.replace(",", "\t"),
        TEXT.replace(",", ", "),
        "Our classes\n\n" + TEXT.replace("\n", "\n,,,\n"),
        TEXT.replace("name,label,class40,fine_classes", "Name,Label,Class40,Fine_Classes"),
    ],
    ids=["windows", "semicolons", "tabs", "spaces", "title and empty rows", "capitals"],
)
def test_the_table_reads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "names.csv").write_bytes(saved.encode())
    assert read_categories(tmp_path / "names.csv") == read_categories()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TEXT + "couch,sofa,sofa,\n", "2 have 'sofa'"),
        ("name,label\nbed,bed\n", "no line names the columns"),
        ("name,label,class40,fine_classes\nbed,bed,bed,\n", "at least 3 rows"),
    ],
    ids=["repeated label", "missing columns", "too few"],
)
def test_a_bad_table_is_explained(tmp_path, text, message):
    (tmp_path / "names.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_categories(tmp_path / "names.csv")
