"""The words around numbers that CLDR does not list, for the languages with their own rules."""

from collections.abc import Mapping
from dataclasses import dataclass, field

_NEVER = "(?!)"


@dataclass(frozen=True)
class NumberWords:
    """A language's words around numbers. The fields of type `str` are regular expressions."""

    extra_scales: Mapping[str, int] = field(default_factory=dict)
    """The power of ten of each scale word that CLDR lacks."""
    has_mixed_separators: bool = False
    """Whether writers use both `1.500,5` and `1,500.5`."""
    separators: tuple[str, str] | None = None
    """The decimal and group separators, if published text mostly departs from CLDR's."""
    false_scale: str = _NEVER
    """Words that only begin with a scale word, such as `triệu chứng` (symptom)."""
    half: str = _NEVER
    """After a scale word, half of that scale."""
    approximation: str = _NEVER
    """Between a number and its scale word, as in `10多万`."""
    minus: str = _NEVER
    percent_prefix: str = _NEVER
    percent_suffix: str = _NEVER
    range_word: str = _NEVER
    label_prefix: str = _NEVER
    """Before a date, ordinal, version or section number."""
    label_suffix: str = _NEVER
    """After a date, time or version."""
    year_suffix: str | None = None
    """If years always have it, any other four-digit number is an amount."""


NUMBER_WORDS = {
    "zh": NumberWords(
        extra_scales={"十": 1, "百": 2, "千": 3, "万": 4, "萬": 4, "亿": 8, "億": 8},
        false_scale="千[克米瓦卡伏赫兆焦帕字]|百[分货貨科度]|十字|兆[瓦赫字位比]|[万萬][圣聖维維]",
        approximation="[多余餘来來]",
        minus="零下",
        percent_prefix="百分之",
        range_word="[至到或]",
        label_prefix="第|时间|時間|版本[号號]?[为為是]?|[编編型][号號]|[电電][话話]",
        label_suffix="[月日号號时時点點版]|世[纪紀]|年代",
        year_suffix="年|[赛賽]季",
    ),
    "vi": NumberWords(
        extra_scales={"trăm": 2, "ngàn": 3, "vạn": 4, "tỉ": 9},
        has_mixed_separators=True,
        false_scale="triệu (?:chứng|phú|tập)|t[ỷỉ] (?:phú|lệ|số|giá|trọng)",
        half="rưỡi",
        percent_suffix="phần trăm",
        range_word="đến|tới|và|hoặc|hay",
        label_prefix="ngày|mùng|tháng|thứ|thế k[ỷỉ]|phiên bản|mục|điều|khoản|lúc",
        label_suffix=r"h(?!\pL)|giờ (?:\d|sáng|trưa|chiều|tối)|tháng \d",
    ),
    "fr": NumberWords(
        percent_suffix="pour ?cent",
        range_word="à|et|ou",
        label_prefix="version|article|n[°º]",
        label_suffix=r"h(?!\pL)",
    ),
    "en": NumberWords(
        percent_suffix="per ?cent",
        range_word="to|and|or",
        label_prefix="version|section",
        label_suffix=r"[ap]\.?m\b",
    ),
    "th": NumberWords(
        extra_scales={"ร้อย": 2},
        false_scale="พัน(?:ธ|โท|เอก|ตรี)|ล้านนา|ร้อย(?:ละ|โท|เอก|ตรี)",
        approximation="กว่า",
        percent_prefix="ร้อยละ",
        percent_suffix="เปอร์เซ็นต์",
        range_word="ถึง|หรือ",
        label_prefix=r"[พค]\.ศ\.|ปี|วันที่|เวลา|เวอร์ช[ั่]+น|รุ่น|มาตรา|ข้อ",
        label_suffix=r"น\.|นาฬิกา",
    ),
    "lo": NumberWords(
        extra_scales={"ຮ້ອຍ": 2, "ໝື່ນ": 4, "ຫມື່ນ": 4},
        has_mixed_separators=True,
        separators=(".", ","),
        false_scale="ພັນ(?:ທະ|ໂທ|ເອກ|ຕີ)|ລ້ານຊ້າງ|ຮ້ອຍ(?:ລະ|ໂທ|ເອກ|ຕີ)",
        approximation="ກວ່າ",
        percent_suffix="ເປີເຊັນ",
        range_word="ຫາ|ເຖິງ|ຫຼື",
        label_prefix=r"[ພຄ]\.ສ\.|ປີ|ວັນທີ|ເວລາ|ເວີຊັນ|ລຸ້ນ|ມາດຕາ|ຂໍ້",
        label_suffix="ໂມງ",
    ),
}
