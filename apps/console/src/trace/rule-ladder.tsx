import type { ReactNode } from 'react';
import { RULE_NAMES } from '#words';
import { Icon } from '../ui/icon.js';
import { Quoted } from '../ui/marks.js';
import { rungsOf, type Judged } from './rungs.js';

export function RuleLadder({ of }: { of: Judged }): ReactNode {
  return (
    <div className="ladder-box">
      <ol className="ladder" aria-label="The rules, in order">
        <li className="ladder-head" aria-hidden="true">
          <span>Rule</span>
          <span>Proposed</span>
          <span>The mandate allows</span>
          <span>Result</span>
        </li>
        {rungsOf(of).map(({ rule, proposed, allowed, result, isStop, messages }) => (
          <li key={rule} className={isStop ? 'bad stopped' : result.tone}>
            <strong>{RULE_NAMES[rule]}</strong>
            <span>
              <span className="side">Proposed: </span>
              <Quoted text={proposed} />
            </span>
            <span className="allowed">
              <span className="side">Allowed: </span>
              <Quoted text={allowed ?? 'Not known'} />
            </span>
            <span className="result">
              <Icon name={result.tone} />
              {result.text}
            </span>
            {messages.map((message) => (
              <p key={message} className="why">
                <Quoted text={message} />
              </p>
            ))}
          </li>
        ))}
      </ol>
    </div>
  );
}
