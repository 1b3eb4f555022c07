// The type of a call, from the parameters that its plugin declares.
import type { Control } from './graph/control.ts';
import type { Source } from './graph/node.ts';
import type { Parameter, Parameters } from './graph/parameters.ts';

/** A control can stand for a value, or for a part of one. */
export type Controlled<T> =
  | T
  | Pick<Control<T>, 'value' | 'widget'>
  | (T extends string | number | boolean | Source | ((...args: never[]) => unknown)
      ? never
      : T extends ArrayLike<infer Item>
        ? readonly Controlled<Item>[]
        : { readonly [Key in keyof T]: Controlled<T[Key]> });

type GivenFor<P> = P extends Parameter<infer Given, unknown> ? Controlled<Given> : never;

type RequiredNames<P extends Parameters> = {
  [Name in keyof P]: P[Name]['optional'] extends false ? Name : never;
}[keyof P];

type Options<P extends Parameters, Leading> = {
  readonly [Name in keyof P as Exclude<Name & RequiredNames<P>, Leading>]: GivenFor<P[Name]>;
} & { readonly [Name in keyof P as Exclude<Name, RequiredNames<P> | Leading>]?: GivenFor<P[Name]> };

type OptionsArgument<P extends Parameters, Leading> = [Exclude<RequiredNames<P>, Leading>] extends [never]
  ? [options?: Options<P, Leading>]
  : [options: Options<P, Leading>];

/** The leading parameters in order and then the options. An optional one may be left out, or given among the options. */
type ArgumentsFor<P extends Parameters, Rest, Taken = never> = Rest extends readonly [
  infer Name extends keyof P,
  ...infer Later,
]
  ? | [value: GivenFor<P[Name]>, ...ArgumentsFor<P, Later, Taken | Name>]
    | (Name extends RequiredNames<P> ? never : OptionsArgument<P, Taken>)
  : OptionsArgument<P, Taken>;

export type Call<Plugin, Result> = Plugin extends {
  parameters: infer P extends Parameters;
  positional?: infer Positional;
}
  ? (...args: ArgumentsFor<P, Positional>) => Result
  : never;
