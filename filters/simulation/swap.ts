// Replaces a model's rules, once they are known to compile and to run.
import type { Control } from '../graph/control.ts';
import { controlsIn } from '../graph/node.ts';
import { attachedTo, freezeCaptures, isPlainData, WorkletError } from '../worklet/source.ts';
import { stepping } from './cell.ts';
import type { Engine } from './engine.ts';
import { fieldOf, MASK_FIELD } from './fields.ts';
import type { Derived, Rules } from './model.ts';
import { Moment } from './moment.ts';
import { controlFor, valuesOf } from './parameters.ts';
import { Stepper } from './stepper.ts';

function check({ step, parameters = {}, derived = {} }: Partial<Rules>, taken: readonly string[]): void {
  if (step !== undefined && typeof step !== 'function') throw new TypeError("'step' must be a function of a cell.");
  if (!isPlainData(parameters) || !isPlainData(derived))
    throw new TypeError("'parameters' and 'derived' must be objects with a member for each name.");
  for (const [name, rule] of Object.entries(derived)) {
    if (taken.includes(name)) throw new TypeError(`'${name}' is a field already, and cannot be derived.`);
    if (rule !== undefined && typeof rule !== 'function')
      throw new TypeError(`The derived field '${name}' must be a function of a cell.`);
  }
}

/** Keeps the user's lines of a compiler's message, and says what the function is given. */
function explain(error: unknown, names: readonly string[], parameters: object): void {
  if (!(error instanceof WorkletError)) return;
  const ownFile = attachedTo(stepping).source.replace(/:\d+:\d+\n.*/s, ':');
  const [what, ...places] = error.message.split('\n  at ');
  const theirs = places.filter((place) => !place.startsWith(ownFile));
  const isResult = theirs.length === 0 && /same members|spread element/.test(what);
  const cause = isResult
    ? `'step' must return an object with some of the fields ${names.join(', ')}, and no others.`
    : what;
  const given = `\nThe fields are: ${names.join(', ')}. The parameters are: ${Object.keys(parameters).join(', ') || 'none'}.`;
  const message = [cause, ...theirs].join('\n  at ') + (what.includes('undefined') ? given : '');
  error.stack = error.stack?.replace(error.message, () => message);
  error.message = message;
}

/** Derived fields depend on controls, so a change makes a new moment. A shared control must not keep the engine alive. */
function follow(control: Control, engine: WeakRef<Engine>): void {
  const end = control.subscribe(() => (engine.deref() ?? { publish: end }).publish());
}

export async function swap(engine: Engine, rules: Partial<Rules>): Promise<void> {
  const { domain, mask } = engine.stage;
  check(rules, [...domain.names, ...(mask ? [MASK_FIELD] : [])]);
  // A later cell may give a helper's name to something else.
  const { step, derived: changed = {} } = freezeCaptures({ step: rules.step, derived: rules.derived });
  const declared = Object.entries(rules.parameters ?? {}).map(
    ([name, given]) => [name, controlFor(name, given)] as const,
  );
  const derivedWith = ({ derived }: Moment) =>
    Object.fromEntries(Object.entries({ ...derived, ...changed }).filter(([, rule]) => rule)) as Record<
      string,
      Derived
    >;

  await engine.look(async (compute, now) => {
    const { stage, states, index, current } = now;
    const parameters = { ...now.parameters, ...valuesOf(Object.fromEntries(declared)) };
    const trial = new Moment({ stage, states, index, derived: derivedWith(now), parameters });
    try {
      const application = { domain, mask, rule: step ?? engine.rule, parameters, state: current.column };
      await new Stepper(compute, application).after(current, 1);
      for (const [name, rule] of Object.entries(changed)) if (rule) await fieldOf(compute, trial, current, name);
      await compute.finish();
    } catch (error) {
      explain(error, domain.names, parameters);
      throw error;
    }
  });

  await engine.change((_, now) => {
    const followed: Control[] = controlsIn(changed);
    for (const [name, control] of declared) {
      // Views show the control that is there.
      if (Object.hasOwn(engine.parameters, name)) forward(control, engine.parameters[name]);
      else followed.push((engine.parameters[name] = control));
    }
    for (const control of followed) follow(control, new WeakRef(engine));
    engine.rule = step ?? engine.rule;
    engine.publish({ derived: derivedWith(now) });
  });
}

function forward(from: Control, to: Control): void {
  to.value = from.value;
  if (from !== to) from.subscribe((value) => (to.value = value));
}
