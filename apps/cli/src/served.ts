import {
  kafkaFrom,
  postgresFrom,
  readServiceSettings,
  SettingsError,
  type Environment,
  type Infrastructure,
  type ServiceDefinition,
} from '#service';

/** Reports every wrong setting that these readers find at once. */
export function requireSettings(readers: readonly (() => unknown)[]): void {
  const problems = readers.flatMap((read) => {
    try {
      read();
      return [];
    } catch (error) {
      if (error instanceof SettingsError) return error.problems;
      throw error;
    }
  });
  if (problems.length > 0) throw new SettingsError([...new Set(problems)]);
}

/** Postgres and Kafka as the environment names them. */
export function servedInfrastructure(
  definition: ServiceDefinition,
  environment: Environment,
): Infrastructure {
  requireSettings([
    () => postgresFrom(environment),
    () => kafkaFrom(environment),
    () => readServiceSettings(definition, environment),
  ]);
  return { connections: postgresFrom(environment), transport: kafkaFrom(environment) };
}
