import {
  kafkaFrom,
  kafkaOptionsFrom,
  postgresFrom,
  readServiceSettings,
  SettingsError,
  type Environment,
  type Infrastructure,
  type ServiceDefinition,
} from '#service';

/** Postgres and Kafka as the environment names them. Every wrong setting of the service is reported at once. */
export function servedInfrastructure(
  definition: ServiceDefinition,
  environment: Environment,
): Infrastructure {
  const readers = [postgresFrom, kafkaOptionsFrom, () => readServiceSettings(definition, environment)];
  const problems = readers.flatMap((read) => {
    try {
      read(environment);
      return [];
    } catch (error) {
      if (error instanceof SettingsError) return error.problems;
      throw error;
    }
  });
  if (problems.length > 0) throw new SettingsError(problems);
  return { connections: postgresFrom(environment), transport: kafkaFrom(environment) };
}
