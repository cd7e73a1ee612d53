// A run that the server recorded, looked up by step. Step 0 is the start.

export class Run {
  constructor(reply) {
    Object.assign(this, reply);
    this.length = this.errors.length;
    this.longest = this.weights.reduce((most, [w1, w2]) => Math.max(most, Math.hypot(w1, w2)), 0);
    this.updates = new Uint32Array(this.length + 1);
    this.errors.forEach((error, at) => (this.updates[at + 1] = this.updates[at] + Math.abs(error)));
  }

  weightsAt(step) {
    return this.weights[this.updates[step]];
  }

  /** What happened in a step, or null at the start. */
  visit(step) {
    if (!step) return null;
    const at = step - 1;
    const row = at % this.inputs.length;
    return {
      row,
      epoch: Math.floor(at / this.inputs.length) + 1,
      inputs: this.inputs[row],
      target: this.targets[row],
      sum: this.sums[at],
      output: this.outputs[at],
      error: this.errors[at],
      before: this.weightsAt(at),
      after: this.weightsAt(step),
    };
  }

  /** The mistakes in each epoch that has begun by a step. */
  mistakesBy(step) {
    const finished = Math.floor(step / this.inputs.length);
    const start = finished * this.inputs.length;
    const partial = step > start ? [this.updates[step] - this.updates[start]] : [];
    return [...this.mistakes.slice(0, finished), ...partial];
  }
}
