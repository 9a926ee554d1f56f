import pytest

from edge.errors import PhonotomeError
from edge.phonology.wordlist import read_wordlist

LIFT = """<lift version="0.13">
<entry><lexical-unit><form lang="xx"><text>chah</text></form></lexical-unit>
  <pronunciation><form lang="xx-fonipa"><text>t<span>ʃ</span>a</text></form><media href="tea.wav"/></pronunciation>
  <sense><gloss lang="fr"><text>thé</text></gloss><gloss lang="en"><text>tea</text></gloss></sense></entry>
<entry><lexical-unit><form lang="xx-fonipa-x-emic"><text>li</text></form>
  <form lang="xx-fonipa-x-etic"><text>di</text></form></lexical-unit>
  <sense><definition><form lang="en"><text>them</text></form></definition></sense></entry>
<entry><lexical-unit><form lang="xx"><text>shoo</text></form></lexical-unit></entry>
<entry dateDeleted="2020-01-01"/>
</lift>"""


def test_lift_gives_phonetic_forms_and_never_mixes_in_spelling(tmp_path):
    (tmp_path / "xx.lift").write_text(LIFT, encoding="utf-8")
    words = read_wordlist(tmp_path / "xx.lift")
    assert [word[:3] for word in words] == [
        ("tea", "tʃa", tmp_path / "audio/tea.wav"),
        ("them", "di", None),
        ("", "", None),
    ]


def test_a_cut_off_lift_file_is_refused(tmp_path):
    (tmp_path / "xx.lift").write_text(LIFT[:200], encoding="utf-8")
    with pytest.raises(PhonotomeError, match="not a readable LIFT"):
        read_wordlist(tmp_path / "xx.lift")


def test_cldf_gives_one_language_with_its_segments_and_concept_names(tmp_path):
    forms = "ID,Language_ID,Parameter_ID,Form,Segments\n1,one,p1,chay,tʃ a y/j\n2,two,p1,te,\n"
    (tmp_path / "forms.csv").write_text(forms, encoding="utf-8")
    (tmp_path / "parameters.csv").write_text("ID,Name\np1,tea\n", encoding="utf-8")
    assert [word[:2] for word in read_wordlist(tmp_path / "forms.csv", language="one")] == [("tea", "tʃ a j")]
    assert [word[:2] for word in read_wordlist(tmp_path, language="Two")] == [("tea", "te")]
    with pytest.raises(PhonotomeError, match=r"--language \(one, two\)"):
        read_wordlist(tmp_path)
