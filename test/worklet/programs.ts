// Random programs, each as a worklet's text and as plain JavaScript in which every wrap and rounding is spelt out.

const both = (text) => [text, text];
const wrap = {
  i32: (text) => `((${text}) | 0)`,
  u32: (text) => `((${text}) >>> 0)`,
  f32: (text) => `Math.fround(${text})`,
};

export const referenceHelpers = `
  const toInteger = (x, low, high) => Math.min(Math.max(Math.trunc(x) || 0, low), high) + 0;
  const remainder = (a, b) => (b === 0 ? 0 : a % b);`;

export const OUTPUTS = { i32: 6, u32: 3, f32: 4 };

export function randomProgram(random) {
  const variables = { i32: ['a', 'b'], u32: ['u', 'v'], f32: ['x', 'y'] };
  const constants = {
    i32: [0, 1, -1, 3, 31, 32, 33, -7, 2 ** 31 - 1, -(2 ** 31)],
    u32: [0, 1, 5, 32, 2 ** 31, 2 ** 32 - 1],
    f32: [0.5, -1.5, 2, 0.25],
  };
  const combine = (parts, worklet, reference = worklet) => [
    worklet(...parts.map(([text]) => text)),
    reference(...parts.map(([, text]) => text)),
  ];

  function expression(type, depth) {
    if (depth <= 0) return both(random.pick(variables[type]));
    const sub = (of = type) => expression(of, depth - random.integer(1, 2));
    // A constant has no type of its own, so it stands only beside something that has.
    const operand = (of = type) => (random() < 0.3 ? both(`(${random.pick(constants[of])})`) : sub(of));
    const infix = (operator, right = operand()) =>
      combine(
        [sub(), right],
        (p, q) => `(${p} ${operator} ${q})`,
        (p, q) => wrap[type](`${p} ${operator} ${q}`),
      );
    const call = (name, ...parts) =>
      combine(
        parts,
        (...args) => `${name}(${args.join(', ')})`,
        (...args) => wrap[type](`${name}(${args.join(', ')})`),
      );
    const common = [
      () => infix(random.pick(['+', '-'])),
      () => call(random.pick(['Math.min', 'Math.max']), sub(), sub()),
      () => combine([condition(depth - 1), sub(), sub()], (test, p, q) => `(${test} ? ${p} : ${q})`),
    ];
    const [low, high] = type === 'i32' ? [-(2 ** 31), 2 ** 31 - 1] : [0, 2 ** 32 - 1];
    const integers = [
      () =>
        combine(
          [sub(), operand()],
          (p, q) => `(${p} * ${q})`,
          (p, q) => wrap[type](`Math.imul(${p}, ${q})`),
        ),
      () =>
        combine(
          [sub(), operand()],
          (p, q) => `(${p} % ${q})`,
          (p, q) => wrap[type](`remainder(${p}, ${q})`),
        ),
      () =>
        combine(
          [sub('f32')],
          (p) => `${type}(${p})`,
          (p) => `toInteger(${p}, ${low}, ${high})`,
        ),
      () => combine([sub(type === 'i32' ? 'u32' : 'i32')], (p) => `${type}(${p})`, wrap[type]),
    ];
    const own = {
      i32: [
        ...integers,
        () => infix(random.pick(['&', '|', '^', '<<', '>>']), operand(random.pick(['i32', 'u32']))),
        () => combine([sub()], (p) => `(~${p})`),
        () =>
          combine(
            [sub()],
            (p) => `(-${p})`,
            (p) => wrap.i32(`-${p}`),
          ),
        () => call(random.pick(['Math.abs', 'Math.clz32']), sub()),
        () =>
          combine(
            [condition(depth - 1)],
            (p) => `i32(${p})`,
            (p) => `(+${p})`,
          ),
      ],
      u32: [...integers, () => combine([sub('i32'), sub('i32')], (p, q) => `(${p} >>> ${q})`)],
      f32: [
        () => infix('*'),
        () => infix('/'),
        () =>
          combine(
            [sub('i32'), sub('i32')],
            (p, q) => `(${p} / ${q})`,
            (p, q) => wrap.f32(`${wrap.f32(p)} / ${wrap.f32(q)}`),
          ),
        () => call(random.pick(['Math.abs', 'Math.floor', 'Math.ceil', 'Math.trunc', 'Math.round']), sub()),
        () => combine([sub(random.pick(['i32', 'u32']))], (p) => `f32(${p})`, wrap.f32),
      ],
    };
    return random.pick([...common, ...own[type]])();
  }

  function condition(depth) {
    const type = random.pick(['i32', 'u32', 'f32']);
    const other = type === 'f32' ? type : random.pick(['i32', 'u32']);
    const comparison = random.pick(['<', '<=', '>', '>=', '===', '!==']);
    const logical = random.pick(['&&', '||']);
    const leaves = [
      () => combine([expression(type, depth), expression(other, depth)], (p, q) => `(${p} ${comparison} ${q})`),
      () => combine([expression('f32', depth)], (p) => `${comparison.length > 1 ? 'isNaN' : 'isFinite'}(${p})`),
      // It shows whether an operand that should be skipped was run.
      () => both('(effects++ > 1)'),
    ];
    if (depth <= 0 || random() < 0.4) return random.pick(leaves)();
    if (random() < 0.2) return combine([condition(depth - 1)], (p) => `(!${p})`);
    return combine([condition(depth - 1), condition(depth - 1)], (p, q) => `(${p} ${logical} ${q})`);
  }

  let loops = 0;
  function statement(depth, exits) {
    const type = random.pick(['i32', 'u32', 'f32']);
    const block = (within = exits) =>
      combine([statement(depth - 1, within), statement(depth - 1, within)], (p, q) => `{ ${p} ${q} }`);
    const choice = depth > 0 ? random() : 1;
    if (choice < 0.25) return combine([condition(2), block(), block()], (test, p, q) => `if (${test}) ${p} else ${q}`);
    if (choice < 0.45) {
      const [counter, bound] = [`k${loops}`, random.pick(['3', '20', '(i & 3)'])];
      const label = `loop${loops++}`;
      const body = block([...exits, 'break', 'continue', `break ${label}`, `continue ${label}`]);
      return combine([body], (p) => `${label}: for (let ${counter} = 0; ${counter} < ${bound}; ${counter}++) ${p}`);
    }
    if (choice < 0.55) return combine([block(['return'])], (p) => `(() => ${p})();`);
    if (exits.length > 0 && random() < 0.3) {
      const exit = random.pick(exits);
      return combine([condition(1)], (test) => `if (${test}) ${exit};`);
    }
    const target = random.pick(variables[type]);
    return combine([expression(type, 2)], (p) => `${target} = ${p};`);
  }

  const outputs = Object.entries(OUTPUTS).flatMap(([type, count]) =>
    Array.from({ length: count }, (_, k) =>
      combine([k < 2 ? both(variables[type][k]) : expression(type, 3)], (p) => `${type}s[${count} * i + ${k}] = ${p};`),
    ),
  );
  // Outputs come before the statements too, where the inputs' special values have not yet been overwritten.
  const [early, late] = [outputs.filter((_, at) => at % 2), outputs.filter((_, at) => at % 2 === 0)];
  return combine(
    [...early, statement(3, []), statement(2, []), ...late],
    (...lines) => `({ ints, uints, floats, i32s, u32s, f32s, counts }, i) => {
      let a = ints[2 * i], b = ints[2 * i + 1], u = uints[2 * i], v = uints[2 * i + 1];
      let x = floats[2 * i], y = floats[2 * i + 1], effects = 0;
      ${lines.join('\n')}
      counts[i] = effects;
    }`,
  );
}
