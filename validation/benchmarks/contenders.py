"""Three other samplers of the published model in 2 dimensions, each written to be fast.

Each runs one chain, and returns its maps and the seconds of sampling, without compiling and
warm-up.

They start from classical scaling. NUTS also gets a soft constraint that ties the map's
place and orientation to the start. With its Jacobian it leaves distances as they are, and it
removes the three flat directions that would make every tree deep.
"""

import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from bmds.jags import find_jags
from bmds.jags.language import r_dump
from bmds.model.starts import classical_scaling

# Doubling the logarithms saves JAGS a square root in every pair.
JAGS_MODEL = """model {
  for (p in 1:length(first)) {
    across[p] <- x[first[p], 1] - x[second[p], 1]
    up[p] <- x[first[p], 2] - x[second[p], 2]
    twice_log[p] ~ dnorm(log(across[p] * across[p] + up[p] * up[p]), quarter_tau)
  }
  for (i in 1:n) { for (k in 1:2) { x[i, k] ~ dnorm(0, prior_precision) } }
  tau ~ dunif(tau_min, 10)
  quarter_tau <- tau / 4
}
"""


def start_of(model):
    data = model.observations
    x = classical_scaling(data, 2)
    x += 1e-3 * x.std() * np.random.default_rng(0).normal(size=x.shape)
    residuals = np.log(np.linalg.norm(x[data.first] - x[data.second], axis=1) / data.values)
    return x - x.mean(axis=0), np.clip(1 / np.mean(residuals**2), 1.1 * model.noise.tau_min, 9.5)


def frame_constraint(u, v, start, log):
    """Log density of the soft constraint, for coordinates u and v in any array library."""
    n, size = len(start), np.linalg.norm(start)
    (start_u, start_v), slack = start.T / size, 0.7 * size / n
    drift = (u.sum() ** 2 + v.sum() ** 2) / n + (start_u * v - start_v * u).sum() ** 2
    return log((start_u * u + start_v * v).sum()) - drift / (2 * slack**2)


def run_jags(model, warm_up, draws):
    data, (x, tau) = model.observations, start_of(model)
    values = {
        "first": data.first + 1,
        "second": data.second + 1,
        "twice_log": 2 * np.log(data.values),
        "n": len(x),
        "tau_min": model.noise.tau_min,
        "prior_precision": model.prior.sd**-2,
    }
    seed = {".RNG.name": "base::Mersenne-Twister", ".RNG.seed": 1}
    script = ['model in "model"', 'data in "data"', "compile", 'parameters in "start"']
    # The files "before" and "after" are written for their time stamps.
    script += ["initialize", f"update {warm_up}", "monitor x", 'parameters to "before"']
    script += [f"update {draws}", 'parameters to "after"', "coda x, stem(x)", "exit\n"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "model").write_text(JAGS_MODEL)
        (folder / "data").write_text(r_dump(values))
        (folder / "script").write_text("\n".join(script))
        (folder / "start").write_text(r_dump({"x": x, "tau": tau} | seed))
        subprocess.run([find_jags(), "script"], cwd=folder, check=True, capture_output=True)
        seconds = (folder / "after").stat().st_mtime - (folder / "before").stat().st_mtime
        kept = np.loadtxt(folder / "xchain1.txt", usecols=1)
    return kept.reshape(2, -1, draws).T, seconds


def run_nutpie(model, warm_up, draws):
    import nutpie
    import pymc as pm

    data, (start, tau_start) = model.observations, start_of(model)
    with pm.Model() as graph:
        u, v = (pm.Normal(name, 0, model.prior.sd, shape=len(start)) for name in "uv")
        tau = pm.Uniform("tau", model.noise.tau_min, 10)
        squared = (u[data.first] - u[data.second]) ** 2 + (v[data.first] - v[data.second]) ** 2
        sse = ((pm.math.log(squared) / 2 - np.log(data.values)) ** 2).sum()
        pm.Potential("pairs", (data.n_pairs * pm.math.log(tau) - tau * sse) / 2)
        pm.Potential("frame", frame_constraint(u, v, start, pm.math.log))
    point = {"u": start[:, 0], "v": start[:, 1], "tau": tau_start}
    compiled = nutpie.compile_pymc_model(graph, initial_points=point, jitter_rvs=set())

    def timed(tune, draws):
        before = time.process_time()
        options = {"chains": 1, "cores": 1, "seed": 1, "progress_bar": False}
        trace = nutpie.sample(compiled, tune=tune, draws=draws, **options)
        return time.process_time() - before, trace

    overhead = min(timed(1, 1)[0] for _ in range(2))  # setting up, and converting the draws
    seconds, trace = timed(warm_up, draws)
    seconds -= overhead
    # nutpie does not time its phases, so they share the time by their gradients.
    early, late = (int(s["n_steps"].sum()) for s in (trace.warmup_sample_stats, trace.sample_stats))
    x = np.stack([trace.posterior["u"], trace.posterior["v"]], axis=-1)
    return x[0], seconds * late / (early + late)


def run_numpyro(model, warm_up, draws):
    import jax
    import jax.numpy as jnp
    import numpyro
    from numpyro.distributions import Normal, Uniform

    numpyro.enable_x64()
    data, (start, tau_start) = model.observations, start_of(model)
    n = len(start)
    logs = np.full((n, n), np.nan)
    logs[data.first, data.second] = logs[data.second, data.first] = np.log(data.values)

    def sse_by_pairs(x):
        squared = sum((axis[data.first] - axis[data.second]) ** 2 for axis in x)
        return jnp.sum((jnp.log(squared) / 2 - np.log(data.values)) ** 2)

    def sse_and_gradient(x):  # on the full matrix, which needs no scattering
        squared = sum((axis[:, None] - axis) ** 2 for axis in x) + 1e-300
        residuals = jnp.where(np.isnan(logs), 0.0, jnp.log(squared) / 2 - np.nan_to_num(logs))
        pull = residuals / squared
        return jnp.sum(residuals**2) / 2, 2 * (x * pull.sum(axis=1) - x @ pull)

    sse_by_rows = jax.custom_vjp(lambda x: sse_and_gradient(x)[0])
    sse_by_rows.defvjp(sse_and_gradient, lambda gradient, scale: (scale * gradient,))
    sse = sse_by_rows if n > 50 else sse_by_pairs

    def density():
        x = numpyro.sample("x", Normal(0, model.prior.sd).expand([2, n]).to_event(2))
        tau = numpyro.sample("tau", Uniform(model.noise.tau_min, 10))
        numpyro.factor("pairs", (data.n_pairs * jnp.log(tau) - tau * sse(x)) / 2)
        numpyro.factor("frame", frame_constraint(x[0], x[1], start, jnp.log))

    point = numpyro.infer.init_to_value(values={"x": start.T, "tau": tau_start})
    nuts = numpyro.infer.NUTS(density, init_strategy=point)
    state = nuts.init(jax.random.PRNGKey(0), warm_up, model_args=(), model_kwargs={})

    def scan(length):
        def step(state, _):
            state = nuts.sample(state, (), {})
            return state, state.z["x"].T

        return (
            jax.jit(lambda state: jax.lax.scan(step, state, length=length)).lower(state).compile()
        )

    adapt, keep = scan(warm_up), scan(draws)
    state = jax.block_until_ready(adapt(state)[0])
    before = time.process_time()
    x = np.asarray(keep(state)[1])
    return x, time.process_time() - before


CONTENDERS = {"JAGS": run_jags, "nutpie": run_nutpie, "NumPyro": run_numpyro}
