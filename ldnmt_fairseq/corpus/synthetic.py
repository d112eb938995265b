"""A synthetic Chinese-Vietnamese corpus, generated from a small synchronous grammar.

It tests an installation, and whether a model learns reordering: modifiers and locatives precede
their head in Chinese, and follow it in Vietnamese. Scores on it do not transfer to real text.
"""

import random
from pathlib import Path

from ldnmt_fairseq.utils.overwriting import OutputFile
from ldnmt_fairseq.utils.text_io import read_lines, write_lines

_SPLIT_SIZES = {"train": 2000, "dev": 100, "test": 100}

type _PhrasePair = tuple[str, str]
"""A Chinese phrase and its Vietnamese translation."""


def _parse_phrases(entries: str) -> list[_PhrasePair]:
    return [
        (zh, vi) for zh, _, vi in (entry.strip().partition(" ") for entry in entries.split(","))
    ]


_PRONOUNS = _parse_phrases("我 tôi, 我们 chúng tôi, 他 anh ấy, 她 cô ấy, 他们 họ")
_PERSON_NOUNS = _parse_phrases(
    "学生 học sinh, 老师 giáo viên, 医生 bác sĩ, 女孩 cô gái, 工人 công nhân, 记者 nhà báo, "
    "农民 nông dân, 歌手 ca sĩ"
)
_PERSON_ADJECTIVES = _parse_phrases(
    "聪明 thông minh, 年轻 trẻ, 勤劳 chăm chỉ, 善良 tốt bụng, 有名 nổi tiếng"
)
_FOOD_NOUNS = _parse_phrases(
    "水果 trái cây, 面包 bánh mì, 蔬菜 rau, 鸡蛋 trứng, 牛肉 thịt bò, 海鲜 hải sản"
)
_FOOD_ADJECTIVES = _parse_phrases("新鲜 tươi, 好吃 ngon, 便宜 rẻ, 干净 sạch")
_PRODUCT_NOUNS = _parse_phrases(
    "自行车 xe đạp, 电脑 máy tính, 衣服 quần áo, 手表 đồng hồ, 电话 điện thoại"
)
_PRODUCT_ADJECTIVES = _parse_phrases("漂亮 đẹp, 昂贵 đắt, 便宜 rẻ, 现代 hiện đại")
_GENERAL_VERBS = _parse_phrases("买 mua, 卖 bán, 选择 chọn, 寻找 tìm")
_FOOD_VERBS = _parse_phrases("吃 ăn, 准备 chuẩn bị")
_AUXILIARIES = _parse_phrases("已经 đã, 正在 đang, 想 muốn, 不想 không muốn, 经常 thường")
_LOCATIONS = _parse_phrases("河内 Hà Nội, 北京 Bắc Kinh, 上海 Thượng Hải, 岘港 Đà Nẵng, 市场 chợ")
_TIME_ADVERBIALS = _parse_phrases("今天 hôm nay, 这个星期 tuần này, 今年 năm nay")


def _sample_noun_phrase(
    rng: random.Random, nouns: list[_PhrasePair], adjectives: list[_PhrasePair]
) -> _PhrasePair:
    (zh, vi), (adjective_zh, adjective_vi) = rng.choice(nouns), rng.choice(adjectives)
    return rng.choice(
        [
            (zh, vi),
            (f"{adjective_zh}的{zh}", f"{vi} {adjective_vi}"),
            (f"最{adjective_zh}的{zh}", f"{vi} {adjective_vi} nhất"),
            (f"更{adjective_zh}的{zh}", f"{vi} {adjective_vi} hơn"),
        ]
    )


def _sample_sentence(rng: random.Random) -> _PhrasePair:
    if rng.random() < 0.1:
        zh, vi = rng.choice(_PRONOUNS)
        predicate = _sample_noun_phrase(rng, _PERSON_NOUNS, _PERSON_ADJECTIVES)
        zh, vi = f"{zh}是{predicate[0]}", f"{vi} là {predicate[1]}"
    else:
        pronoun = rng.choice(_PRONOUNS)
        person = _sample_noun_phrase(rng, _PERSON_NOUNS, _PERSON_ADJECTIVES)
        zh, vi = rng.choice([pronoun, person])
        verb, direct_object = rng.choice(
            [
                (
                    rng.choice(_GENERAL_VERBS + _FOOD_VERBS),
                    _sample_noun_phrase(rng, _FOOD_NOUNS, _FOOD_ADJECTIVES),
                ),
                (
                    rng.choice(_GENERAL_VERBS),
                    _sample_noun_phrase(rng, _PRODUCT_NOUNS, _PRODUCT_ADJECTIVES),
                ),
            ]
        )
        auxiliary, location = rng.choice(_AUXILIARIES), rng.choice(_LOCATIONS)
        locative = rng.choice([("", ""), (f"在{location[0]}", f" ở {location[1]}")])
        # 正在 and 在 merge: 正在河内买水果.
        zh = f"{zh}{auxiliary[0]}{locative[0]}{verb[0]}{direct_object[0]}".replace("在在", "在")
        vi = f"{vi} {auxiliary[1]} {verb[1]} {direct_object[1]}{locative[1]}"
        if rng.random() < 0.3:
            time = rng.choice(_TIME_ADVERBIALS)
            zh, vi = f"{time[0]}，{zh}", f"{time[1]}, {vi}"
    return f"{zh}。", f"{vi[0].upper()}{vi[1:]}."


def write_sample_corpus(output_directory: Path) -> None:
    """Write `{train,dev,test}.{zh,vi}`. The splits are disjoint and deterministic."""
    rng = random.Random(0)
    pairs: dict[str, str] = {}
    while len(pairs) < sum(_SPLIT_SIZES.values()):
        pairs.setdefault(*_sample_sentence(rng))
    remaining_pairs = list(pairs.items())
    lines_by_path = {}
    for split, size in _SPLIT_SIZES.items():
        split_pairs, remaining_pairs = remaining_pairs[:size], remaining_pairs[size:]
        lines_by_path[output_directory / f"{split}.zh"] = [zh for zh, _ in split_pairs]
        lines_by_path[output_directory / f"{split}.vi"] = [vi for _, vi in split_pairs]
    outputs = [
        OutputFile(path, "sample")
        for path, lines in lines_by_path.items()
        if not (path.exists() and read_lines(path) == lines)
    ]
    for output in outputs:
        output.require_replaceable()
    for output in outputs:
        with output.write() as staging_path:
            write_lines(staging_path, lines_by_path[output.path])
