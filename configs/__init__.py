"""The systems and presets, installed as the package `ldnmt_fairseq.configs`."""
