import torch
from torch.testing import assert_close

from ldnmt_fairseq.data.vocabulary import PAD
from tests.helpers import models
from tests.helpers.tensors import TOLERANCES, parametrize_layouts


@parametrize_layouts
@torch.no_grad()
def test_decode_sequence_returns_torch_cross_attention_weights(sentence_count):
    model, net_input = models.build_model(), models.build_batch(sentence_count)["net_input"]
    source_ids, target_ids = net_input["src_tokens"], net_input["prev_output_tokens"]
    attention, attention_inputs = model.decoder.layers[-1].cross_attention, []
    attention.register_forward_pre_hook(lambda _, arguments: attention_inputs.append(arguments[0]))
    encoder_output = model.encoder(source_ids)
    output = model.decoder.decode_sequence(target_ids, encoder_output, need_weights=True)

    reference = torch.nn.MultiheadAttention(32, attention.head_count, batch_first=True)
    reference.in_proj_weight.copy_(torch.cat([attention.query.weight, attention.key_value.weight]))
    reference.in_proj_bias.copy_(torch.cat([attention.query.bias, attention.key_value.bias]))
    queries = output.layout.from_rows(attention_inputs[0])[:sentence_count, : target_ids.size(1)]
    keys = encoder_output.layout.from_rows(encoder_output.hidden_states)
    keys = keys[:sentence_count, : source_ids.size(1)]
    _, expected = reference(queries, keys, keys, source_ids == PAD, average_attn_weights=False)
    assert len(output.attention_weights) == len(model.decoder.layers)
    assert_close(output.attention_weights[-1], expected, **TOLERANCES)
