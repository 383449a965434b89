"""A dense NumPy reference for one step of csrc/hierarchy.h, in float64."""

import numpy as np

INITIAL_SUM = 1e-2


def pair_table(problem, settings, batch):
    """Return, for each (query, column): target, weight, offset, and two masks.

    The masks mark the pairs that are scored by the cosine alone, and those that must be mined.
    """
    inputs, _, queries, candidates, general = batch
    columns = np.append(candidates, candidates[:general])
    known = (queries >= 0)[:, None]

    def related(matrix):
        return known & (matrix.toarray()[queries][:, columns] > 0)

    siblings, ancestors = related(problem.siblings), related(problem.ancestors)
    is_row = np.arange(len(queries))[:, None] >= len(inputs)
    own = queries[:, None] == columns
    linked = problem.ancestors.toarray().any(axis=1)
    linked[problem.inner] = True
    weights = np.append(problem.weights[candidates], np.ones(general))
    weight = np.where(~known | linked[queries, None], weights, 0.0)
    target, offset = np.zeros(own.shape), np.full(own.shape, settings.threshold)
    by_cosine, if_mined = np.zeros(own.shape, bool), np.ones(own.shape, bool)
    for mask, *values in [  # a later relation overrides an earlier one
        (siblings, 0, settings.threshold, False),
        (siblings & is_row, 0, settings.threshold - settings.sibling_margin, False),
        (related(problem.antonyms), 0, settings.antonym_cosine, True),
        (related(problem.synonyms), 1, settings.synonym_cosine, True),
        (ancestors, 1, settings.threshold, False),
        (ancestors & is_row, 1, settings.threshold + settings.ancestor_margin, False),
        (own, settings.own_target, settings.threshold, False),
    ]:
        target[mask], offset[mask], by_cosine[mask] = values
        weight[mask], if_mined[mask] = 1, False
    weight[np.arange(general), len(candidates) + np.arange(general)] = 0
    weight[len(inputs) :, : len(candidates)][own[len(inputs) :, : len(candidates)]] = 0
    return target, weight, offset, by_cosine, if_mined


def loss_and_gradients(parameters, problem, settings, batch):
    """Return one block's loss, and its gradient for each of the five arrays."""
    keys, biases, values, directions, log_lengths = parameters
    inputs, kept, queries, candidates, general = batch
    texts, rows = len(inputs), queries[len(inputs) :]
    passed = kept * (inputs @ keys.T + biases > 0) / (1 - settings.dropout)
    hidden = (inputs @ keys.T + biases) * passed
    outputs = inputs + hidden @ values
    norms = np.linalg.norm(outputs, axis=1)
    units = np.vstack([outputs / norms[:, None], directions[rows]])
    logs = np.append(np.log(norms), log_lengths[rows])
    column_units = np.vstack([directions[candidates], units[:general]])
    column_logs = np.append(log_lengths[candidates], logs[:general])

    target, weight, offset, by_cosine, if_mined = pair_table(problem, settings, batch)
    gap = np.tanh((column_logs - logs[:, None]) / 2)  # (|b| - |a|) / (|b| + |a|)
    logits = settings.scale * (units @ column_units.T + np.where(by_cosine, 0, gap) - offset)
    weight = np.where(if_mined & (weight * np.exp(logits) <= np.exp(-settings.cutoff)), 0, weight)
    loss = (weight * (np.logaddexp(0, logits) - target * logits)).sum()

    slopes = weight * settings.scale * (1 / (1 + np.exp(-logits)) - target)
    length_slopes = np.where(by_cosine, 0, slopes * (1 - gap**2) / 2)
    d_units, d_logs = slopes @ column_units, -length_slopes.sum(axis=1)
    d_directions, d_log_lengths = np.zeros(directions.shape), np.zeros(log_lengths.shape)
    d_columns, d_column_logs = slopes.T @ units, length_slopes.sum(axis=0)
    d_directions[candidates] = d_columns[: len(candidates)]
    d_log_lengths[candidates] = d_column_logs[: len(candidates)]
    d_units[:general] += d_columns[len(candidates) :]
    d_logs[:general] += d_column_logs[len(candidates) :]
    np.add.at(d_directions, rows, d_units[texts:])
    np.add.at(d_log_lengths, rows, d_logs[texts:])
    radial = d_logs[:texts] - (d_units[:texts] * units[:texts]).sum(axis=1)
    d_outputs = (d_units[:texts] + radial[:, None] * units[:texts]) / norms[:, None]
    d_hidden = d_outputs @ values.T * passed
    network = d_hidden.T @ inputs, d_hidden.sum(axis=0), hidden.T @ d_outputs
    return loss, [*network, d_directions, d_log_lengths]


def step(parameters, sums, problem, settings, batches, rate):
    """Apply AdaGrad to `parameters` and its `sums` in place, and return the total loss."""
    results = [loss_and_gradients(parameters, problem, settings, batch) for batch in batches]
    gradients = [sum(parts) for parts in zip(*(found for _, found in results), strict=True)]
    directions = parameters[3]
    gradients[3] -= directions * (gradients[3] * directions).sum(axis=1, keepdims=True)
    names = ("key_rate", "bias_rate", "value_rate", "direction_rate", "length_rate")
    for array, total, gradient, name in zip(parameters, sums, gradients, names, strict=True):
        total += np.square(gradient).reshape(len(array), -1).sum(axis=1)
        array -= (gradient.T * rate * getattr(settings, name) / np.sqrt(total)).T
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    return sum(loss for loss, _ in results)
