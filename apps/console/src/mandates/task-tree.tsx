import { useState, type ReactNode } from 'react';
import { Link } from 'react-router';
import { API } from '#api';
import type { Mandate } from '#contracts';
import { usePages } from '../api/use-pages.js';
import { linkTo } from '../shell/address.js';
import { Paged } from '../ui/loaded.js';
import { Badge, Quoted } from '../ui/marks.js';
import { BudgetBar } from './budget-bar.js';
import { labelOf } from './mandates.js';

/** Each level is read when it is opened, since an agent may have opened thousands of tasks. */
export function TaskTree({ parentId }: { parentId: string }): ReactNode {
  const pages = usePages(API.mandates.list({ query: { parentId, limit: 10 } }));
  return (
    <div className="task-tree">
      <Paged from={pages} empty={<p className="muted">No task has been opened under it.</p>}>
        {(tasks) => (
          <ul>
            {tasks.map((task) => (
              <Branch key={task.id} task={task} />
            ))}
          </ul>
        )}
      </Paged>
    </div>
  );
}

function Branch({ task }: { task: Mandate }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <li>
      <div className="task">
        <div className="actions">
          <Link to={linkTo('mandates', task.id)}>
            <strong>
              <Quoted text={task.task} />
            </strong>
          </Link>
          <Badge {...labelOf(task)} />
          <button type="button" className="link" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            {isOpen ? 'Hide' : 'Show'} its tasks
          </button>
        </div>
        <BudgetBar of={task} />
      </div>
      {isOpen && <TaskTree parentId={task.id} />}
    </li>
  );
}
