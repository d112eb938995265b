import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from ldnmt_fairseq.lexicon.transliteration import Transliterator
from ldnmt_fairseq.text.languages import get_language

THAI, LAO = get_language("th"), get_language("lo")
COGNATES = (
    "คน ຄົນ, ประเทศ ປະເທດ, สบาย ສະບາຍ, เขา ເຂົາ, ตัว ຕົວ, เปลี่ยน ປ່ຽນ, เป็น ເປັນ, เดิน ເດີນ, ต่อ ຕໍ່, "
    "มือ ມື, จันทร์ ຈັນ, หมา ໝາ, หลวง ຫຼວງ, อยู่ ຢູ່, ช้าง ຊ້າງ, นคร ນະຄອນ, ธรรม ທຳ, ชาติ ຊາດ, กลาง ກາງ"
)


@pytest.mark.parametrize(("thai", "lao"), [pair.split() for pair in COGNATES.split(",")])
def test_transliterator_treats_regular_sound_changes_as_identical(thai, lao):
    assert Transliterator(THAI, LAO).transliterate(thai) == lao
    assert (
        Transliterator(THAI, LAO).compute_similarity(thai, lao)
        == Transliterator(LAO, THAI).compute_similarity(lao, thai)
        == 1
    )
    assert Transliterator(LAO, THAI, ["น้ำ", thai]).transliterate(lao) == thai


@pytest.mark.parametrize(
    ("src", "tgt", "first_code_point"), [(THAI, LAO, 0xE01), (LAO, THAI, 0xE81)]
)
@given(offsets=st.lists(st.integers(0, 0x5E), max_size=8))
def test_convert_to_target_script_leaves_no_source_letter(src, tgt, first_code_point, offsets):
    word = "".join(chr(first_code_point + offset) for offset in offsets)
    converted = Transliterator(src, tgt).convert_to_target_script(f"A1 {word}")
    assert converted.startswith("A1 ")
    assert not regex.search(src.script, converted)
