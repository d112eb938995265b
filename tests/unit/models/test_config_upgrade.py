from omegaconf import OmegaConf

from ldnmt_fairseq.models.config_upgrade import upgrade_model_config


def test_upgrade_model_config_adds_only_missing_options():
    config = OmegaConf.create({"_name": "lexical_transformer", "halves": "on"})
    OmegaConf.set_struct(config, True)
    upgrade_model_config(config)
    assert (config.halves, config.neighbours, config.activation_fn) == ("on", "off", "relu")


def test_upgrade_model_config_ignores_stock_architecture():
    config = OmegaConf.create({"_name": "transformer"})
    upgrade_model_config(config)
    assert config == {"_name": "transformer"}
