import { cpSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';

interface Volume {
  readonly name: string;
  readonly secret?: { secretName: string };
  readonly configMap?: { name: string };
  readonly projected?: { sources: { secret: { name: string; items: { key: string; path: string }[] } }[] };
}

interface PodContainer {
  readonly args: string[];
  readonly env: { name: string; value: string }[];
  readonly volumeMounts: { name: string; mountPath: string }[];
  readonly readinessProbe?: { httpGet: { path: string } };
}

interface Workload {
  readonly kind: string;
  readonly metadata: { name: string };
  readonly spec: { template: { spec: { containers: [PodContainer]; volumes: Volume[] } } };
}

export interface Container {
  readonly name: string;
  readonly args: string[];
  readonly env: Record<string, string>;
  readonly mounts: Record<string, string>;
  readonly probe: string | undefined;
}

/** The containers of a rendered chart. Its Secrets are the folders of `outlay init`, and any other volume is `home`. */
export function containersIn(
  objects: readonly Workload[],
  kind: string,
  secrets: string,
  home: string,
): Container[] {
  const folderOf = (secretName: string): string => join(secrets, secretName.replace('outlay-', ''));
  const sourceOf = ({ secret, configMap, projected }: Volume): string => {
    if (secret) return folderOf(secret.secretName);
    if (!projected) return configMap?.name === 'outlay-trusted-keys' ? join(secrets, 'public') : home;
    const folder = mkdtempSync(join(home, 'projected-'));
    for (const { name, items } of projected.sources.map((source) => source.secret))
      for (const { key, path } of items) cpSync(join(folderOf(name), key), join(folder, path));
    return folder;
  };
  return objects
    .filter((object) => object.kind === kind)
    .map(({ metadata, spec }) => {
      const {
        containers: [container],
        volumes,
      } = spec.template.spec;
      const sources = new Map(volumes.map((volume) => [volume.name, sourceOf(volume)]));
      return {
        name: metadata.name,
        args: container.args,
        env: Object.fromEntries(container.env.map(({ name, value }) => [name, value])),
        mounts: Object.fromEntries(
          container.volumeMounts.map(({ name, mountPath }) => [mountPath, sources.get(name) ?? '']),
        ),
        probe: container.readinessProbe?.httpGet.path,
      };
    });
}
