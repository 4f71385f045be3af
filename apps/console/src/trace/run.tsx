import type { ReactNode } from 'react';
import type { TraceRun } from '#contracts';
import { stepsOfRun } from '#words';
import { exactly } from '../text/format.js';
import { Quoted } from '../ui/marks.js';
import { Chapter } from './chapter.js';

export function RunSteps({ run }: { run: TraceRun }): ReactNode {
  const { name, line } = run;
  return (
    <Chapter
      title={line === undefined ? 'The run' : 'Its run'}
      aside={<Quoted text={line === undefined ? name : `Line ${line} of ${name}`} />}
    >
      <ol className="steps">
        {stepsOfRun(run).map(({ at, text, note }, nth) => (
          <li key={nth}>
            <span className="muted">{exactly(at)}</span>
            <span>
              <Quoted text={text} /> {note && <Quoted text={note} />}
            </span>
          </li>
        ))}
      </ol>
    </Chapter>
  );
}
