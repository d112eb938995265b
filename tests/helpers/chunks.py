"""A French-Vietnamese lexicon and a parse tree for the chunk alignment tests."""

LEXICON_CSV = """enfant,đứa trẻ
boire,uống
eau,nước
puits,giếng
matin,buổi sáng
aller,đi
marché,chợ
mère,mẹ
acheter,mua
poisson,cá
chemin de fer,đường sắt
voir,thấy
temple,đền thờ"""
LEXICON_ENTRIES = [tuple(row.split(",")) for row in LEXICON_CSV.splitlines()]
PARSE_TREE = (
    "( (SENT (NP-SUJ (DET L') (NC enfant) (AP (ADV très) (ADJ sage))) (VN (V boit)) "
    "(NP-OBJ (DET l') (NC eau) (PP (P+D du) (NP (NC puits)))) (COORD (CC et) (VN (V part)) "
    "(VPinf (P afin_de) (VN (VINF voir)) (NP (NPP Saint-Malo)))) (PONCT .)))"
)
