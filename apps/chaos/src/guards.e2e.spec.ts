import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { mustRun, PROJECT_ROOT } from '#testing';
import { GUARDS } from './guards.js';

it('can still find each guard in the built code', async () => {
  const built = (
    await mustRun('find', ['apps', 'libs', '-path', '*/dist/*.js'], { cwd: PROJECT_ROOT })
  ).split('\n');
  for (const { file, find } of Object.values(GUARDS).flatMap(({ removal }) => removal)) {
    expect(
      readFileSync(
        join(
          PROJECT_ROOT,
          built.find((path) => path.endsWith(file)),
        ),
        'utf8',
      ),
    ).toMatch(find);
  }
});
